package policyfile

import "testing"

func TestOnlyAdministratorsMayHaveRights(t *testing.T) {
	const admins = "O:BAD:P(A;;FA;;;BA)(A;OICI;FA;;;SY)(A;;FA;;;" + trustedInstaller + ")"
	for _, c := range []struct {
		name, descriptor   string
		othersMayAdd, want bool
	}{
		{"users read", admins + "(A;;0x1200a9;;;BU)", false, true},
		{"users write", admins + "(A;;FW;;;BU)", false, false},
		{"users write, listed first", "O:BAD:P(A;;FW;;;BU)(A;;FA;;;BA)", false, false},
		{"users add further up", admins + "(A;;0x4;;;AU)", true, true},
		{"users delete further up", admins + "(A;;SD;;;AU)", true, false},
		{"creators own what they make", admins + "(A;OICIIO;GA;;;CO)", false, true},
		{"users are denied", admins + "(D;;FA;;;BU)", false, true},
		{"there is no list", "O:BA", false, false},
	} {
		if got, err := othersLackRights(c.descriptor, c.othersMayAdd); got != c.want {
			t.Errorf("%s: got %v, %v", c.name, got, err)
		}
	}
}
