package policyfile

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

const trustedInstaller = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"

func isAdmin(sid *windows.SID) bool {
	return sid.IsWellKnown(windows.WinBuiltinAdministratorsSid) || sid.IsWellKnown(windows.WinLocalSystemSid) || sid.String() == trustedInstaller
}

// adminOnly reports whether only an administrator can change path. Of a folder
// further above, it is enough that nobody else can remove what is there.
func adminOnly(path string, above bool) (bool, error) {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return false, err
	}
	owner, _, err := descriptor.Owner()
	if err != nil || !isAdmin(owner) {
		return false, err
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil {
		return false, err
	}
	const deleteChild = 0x40
	changes := windows.ACCESS_MASK(windows.DELETE | deleteChild | windows.WRITE_DAC | windows.WRITE_OWNER | windows.GENERIC_ALL)
	if !above {
		changes |= windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | windows.GENERIC_WRITE
	}
	for i := range uint32(list.AceCount) {
		var ace *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &ace); err != nil {
			return false, err
		}
		grants := ace.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE && ace.Header.AceFlags&windows.INHERIT_ONLY_ACE == 0
		if grants && ace.Mask&changes != 0 && !isAdmin((*windows.SID)(unsafe.Pointer(&ace.SidStart))) { //nolint:gosec // The SID follows the entry in memory.
			return false, nil
		}
	}
	return true, nil
}
