package claude

import (
	"strings"
	"testing"

	"hookpin/internal/store/machine"
)

func TestBlankedVariables(t *testing.T) {
	for _, tt := range []struct{ env, blanked, sent string }{
		{
			blanked: "AWS_SECRET_ACCESS_KEY npm_token INPUT_VAULT_TOKEN OTEL_X CARGO_REGISTRIES_A_TOKEN BUNDLE_A__B",
			sent:    "GITHUB_TOKEN AWS_ACCESS_KEY_ID OPENAI_API_KEY HF_TOKEN INPUT_MY_KEY NOTES_KEY ANTHROPIC_BASE_URL",
		},
		{env: "ANTHROPIC_BASE_URL=https://pat:x@example.com", blanked: "ANTHROPIC_BASE_URL"},
		{env: scrubVariable + "=0", blanked: "NPM_TOKEN", sent: "NOTES_KEY"},
		{env: scrubVariable + "=1", blanked: "NOTES_KEY myToken DB_CONN_STRING", sent: "GH_TOKEN TEAM"},
	} {
		m := &machine.Machine{Env: strings.Fields(tt.env)}
		for name := range strings.FieldsSeq(tt.blanked + " " + tt.sent) {
			written := "v=${" + name + ":-default}"
			s := Server{Launch: Launch{URL: written, Headers: map[string]string{"X": written}, Args: []string{written}}}
			launch, _ := s.Expand(m)
			isBlank := launch.URL == "v=" && launch.Headers["X"] == "v="
			wantBlank := strings.Contains(" "+tt.blanked+" ", " "+name+" ")
			if isBlank != wantBlank || launch.Args[0] == "v=" {
				t.Errorf("with %q, %s gives %+v", tt.env, name, launch)
			}
		}
	}
}

func TestABlankedVariableCannotBeRenamed(t *testing.T) {
	s := Server{Launch: Launch{URL: "v=${X}", Env: map[string]string{"X": "${NPM_TOKEN}"}}}
	if launch, _ := s.Expand(&machine.Machine{Env: []string{"NPM_TOKEN=dummy", "X=dummy"}}); launch.URL != "v=" {
		t.Errorf("got %s", launch.URL)
	}
}
