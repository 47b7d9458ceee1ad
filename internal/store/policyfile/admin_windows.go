package policyfile

import (
	"regexp"

	"golang.org/x/sys/windows"
)

const (
	// trustedInstaller is the service that owns C:\Program Files.
	trustedInstaller = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"

	// adminEntry matches an access list's entry for one of isAdmin's three, in Windows' text form (SDDL).
	adminEntry = `\([^()]*;(BA|SY|` + trustedInstaller + `)\)`
)

const (
	fileDeleteChild = 0x40 // FILE_DELETE_CHILD, which x/sys/windows lacks

	// removeRights let someone remove a file or a folder's contents, or give themselves that right.
	removeRights = windows.DELETE | fileDeleteChild | windows.WRITE_DAC | windows.WRITE_OWNER | windows.GENERIC_ALL
	// addRights let someone write to a file, or add to a folder.
	addRights = windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | windows.GENERIC_WRITE
)

// adminOnly reports whether only an administrator can change path. If
// othersMayAdd, it is enough that nobody else can remove what is in that folder.
func adminOnly(path string, othersMayAdd bool) (bool, error) {
	const ownerAndRights = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, ownerAndRights)
	if err != nil {
		return false, err
	}
	owner, _, err := descriptor.Owner()
	if err != nil || !isAdmin(owner) {
		return false, err
	}
	return othersLackRights(descriptor.String(), othersMayAdd)
}

// othersLackRights is adminOnly for the access list in a descriptor's text form.
// It takes the administrators' entries out, and looks at what the rest grant.
func othersLackRights(descriptor string, othersMayAdd bool) (bool, error) {
	others, err := windows.SecurityDescriptorFromString(regexp.MustCompile(adminEntry).ReplaceAllString(descriptor, ""))
	if err != nil {
		return false, err
	}
	accessList, _, err := others.DACL()
	if err != nil || accessList == nil { // without a list, everyone has every right
		return false, err
	}
	var forbidden windows.ACCESS_MASK = removeRights | addRights
	if othersMayAdd {
		forbidden = removeRights
	}
	for i := range uint32(accessList.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(accessList, i, &entry); err != nil {
			return false, err
		}
		if grantsAny(entry, forbidden) {
			return false, nil
		}
	}
	return true, nil
}

// grantsAny reports whether an entry grants one of these rights on the object itself, and not only on its children.
func grantsAny(entry *windows.ACCESS_ALLOWED_ACE, rights windows.ACCESS_MASK) bool {
	allows := entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE
	onlyChildren := entry.Header.AceFlags&windows.INHERIT_ONLY_ACE != 0
	return allows && !onlyChildren && entry.Mask&rights != 0
}

func isAdmin(sid *windows.SID) bool {
	return sid.IsWellKnown(windows.WinBuiltinAdministratorsSid) ||
		sid.IsWellKnown(windows.WinLocalSystemSid) ||
		sid.String() == trustedInstaller
}
