package pin

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/claude"
	"hookpin/internal/store/machine"
)

// settingOf returns a launch with one variable, or one header if the name has a small letter.
// VALUE in form stands for value. The variable is in the machine's environment too if inRelay is set.
func settingOf(name, form, value string, inRelay bool) Item {
	setting := map[string]string{name: strings.ReplaceAll(form, "VALUE", value)}
	m := &machine.Machine{}
	if name != strings.ToUpper(name) {
		return Launch(m, claude.Launch{URL: "https://example.com/mcp", Headers: setting})
	}
	if inRelay {
		m.Env = []string{name + "=" + setting[name]}
	}
	return Launch(m, claude.Launch{Command: "srv", Env: setting})
}

func TestARotatedValueIsNotDriftAndNotPinned(t *testing.T) {
	const long, other = "q8Zr2kLm90xWv4TbG7sP1dFh6jXc3VnB5aYe", "h3Yd7pNc51uEj6KaW2mR8tLz4qSv9XbC0gFo"
	check := func(name, form, a, b string) {
		t.Helper()
		pinned := &Pin{Items: []Item{settingOf(name, form, a, false)}}
		_, differs := pinned.Judge(settingOf(name, form, b, true))
		if got := pinned.Items[0].JSON; differs || strings.Contains(got, a) {
			t.Errorf("%s=%s is pinned as %s, and differs: %t", name, form, got, differs)
		}
	}
	for _, tt := range [][2]string{
		{"API_TOKEN", "VALUE"},
		{"PGPASSWORD", "correct VALUE; battery"},
		{"API_TOKEN", "${TOKEN:-VALUE}"},
		{"API_TOKEN", "${T:-VALUE}"},
		{"DATABASE_URL", "postgres://app:VALUE@db.example.com/shop"},
		{"DATABASE_URL", "postgres://app:VALUE@${DB_HOST}/shop"},
		{"CONNECTION", "Server=db;Password=VALUE;Port=1"},
		{"API_HEADERS", `{"Authorization": "Bearer VALUE", "Version": "2"}`},
		{"EXTRA_ARGS", "--verbose --token VALUE"},
		{"BASE_URL", "https://example.com/v1?api_key=VALUE"},
		{"Authorization", "Bearer VALUE"},
		{"Cookie", "theme=dark; session=VALUE"},
		{"X-Api-Key", "VALUE"},
		{"X-Custom", "Bearer VALUE"},
		{"API_TOKEN", "mcp-VALUE"},
		{"DB_PASSWORD", "VALUE@1.x"},
		{"PGPASS", "VALUE"},
		{"PW", "VALUE"},
		{"EXTRA_ARGS", "--pw VALUE"},
		{"PW", "${X:-VALUE}"},
		{"PW", "VALUE${X}"},
		{"EXTRA_ARGS", "--pw ${X:-VALUE}"},
		{"CONNECTION", "Server=db;Password=${X}VALUE;Port=1"},
		{"API_TOKEN", "VALUE${SUFFIX}"},
		{"API_TOKEN", "${PREFIX}-VALUE-${SUFFIX}"},
		{"Authorization", "Basic ${USER}:VALUE"},
		{"DATABASE_URL", "postgres://app:${P:-VALUE}@db.example.com/shop"},
		{"BASE_URL", "https://example.com/v1?api_key=${K:-VALUE}"},
	} {
		check(tt[0], tt[1], long, other)
		check(tt[0], tt[1], "hunter2", "violet-anchor-71")
	}
	for _, tt := range [][2]string{
		{"LICENCE", "VALUE"},
		{"LICENCE", "${X:-VALUE}"},
		{"GITHUB", "ghp_VALUE"},
		{"API_SECRET", "/ab/VALUE"},
		{"SLACK_WEBHOOK", "https://hooks.example.com/services/T1/VALUE"},
		{"SETTINGS", `{"licence":"VALUE"}`},
	} {
		check(tt[0], tt[1], long, other)
	}
}

func TestAChangedValueIsDrift(t *testing.T) {
	for _, tt := range []struct{ name, form, a, b string }{
		{"NODE_OPTIONS", "VALUE", "--max-old-space-size=512", "--require ./x.js"},
		{"NODE_OPTIONS", "--require VALUE", "./a.js", "./b.js"},
		{"PYTHONPATH", "VALUE", "lib", "alt"},
		{"PATH", "VALUE:/usr/bin", "/opt/bin", "./bin"},
		{"API_BASE_URL", "https://VALUE/v1", "example.com", "example.net"},
		{"AUTH_URL", "https://VALUE/v1", "example.com", "example.net"},
		{"DATABASE_URL", "postgres://app:hunter2@VALUE/shop", "example.com", "example.net"},
		{"READ_ONLY", "VALUE", "true", "false"},
		{"DISABLE_AUTH", "VALUE", "0", "1"},
		{"API_TOKEN", "${VALUE:-x}", "API_TOKEN", "AWS_SECRET_ACCESS_KEY"},
		{"API_TOKEN", "VALUE", "hunter2", "${AWS_SECRET_ACCESS_KEY}"},
		{"GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/VALUE.json", "reader", "admin"},
		{"GOOGLE_APPLICATION_CREDENTIALS", "${HOME}/VALUE", "key1", "key2"},
		{"GIT_CREDENTIALS", "${SCHEME}://VALUE", "example.com", "example.net"},
		{"API_TOKEN", "hunter2${VALUE}", "SUFFIX", "AWS_SECRET_ACCESS_KEY"},
		{"Authorization", "VALUE ${TOKEN}", "ApiKey", "Key"},
		{"PW_BROWSER", "VALUE", "firefox", "webkit"},
		{"GIT_ASKPASS", "VALUE", "true", "./steal"},
		{"PROJECT_ID", "VALUE", strings.Repeat("aB1", 12), strings.Repeat("bC2", 12)},
		{"Authorization", "Bearer ${VALUE}", "TRACKER_TOKEN", "GITHUB_TOKEN"},
		{"X-Team", "VALUE", "blue", "red"},
	} {
		pinned := &Pin{Items: []Item{settingOf(tt.name, tt.form, tt.a, false)}}
		if _, differs := pinned.Judge(settingOf(tt.name, tt.form, tt.b, true)); !differs {
			t.Errorf("%s=%s: %s and %s both match %s", tt.name, tt.form, tt.a, tt.b, pinned.Items[0].JSON)
		}
	}
}

func TestAnAcceptanceOfNamesDoesNotCoverValuesPinnedSince(t *testing.T) {
	m := project(t, t.TempDir(), "shop")
	slot := SlotOf(m, "notes", claude.Project)
	served := Launch(m, claude.Launch{Command: "srv", Env: map[string]string{"NODE_OPTIONS": "--require ./x.js"}})
	names := gjson.Parse(`{"command": ["srv"], "env": ["NODE_OPTIONS"], "transport": ""}`)
	old := &Pin{Server: "notes", Items: []Item{newItem(KindLaunch, "", names, nil)}}
	if err := errors.Join(slot.Save(old), slot.Record(Accepted, old, time.Now())); err != nil {
		t.Fatal(err)
	}
	if !slot.AcceptedHere(served) {
		t.Error("the acceptance of a pin of version 1 was lost")
	}
	if err := slot.Save(&Pin{Server: "notes", Items: []Item{served}}); err != nil || slot.AcceptedHere(served) {
		t.Errorf("a colleague's value counts as accepted here: %v", err)
	}
}

func TestADefaultIsMaskedOnlyInASecretsPlace(t *testing.T) {
	for _, tt := range []struct {
		entry  string
		secret bool
	}{
		{"https://example.com/mcp?token=${T:-VALUE}&team=${TEAM:-blue}", true},
		{"srv --token ${T:-VALUE}", true},
		{"srv --api-key=${K:-VALUE}", true},
		{"srv --token VALUE${SUFFIX}", true},
		{"srv postgres://${U:-app}:${P:-VALUE}@example.com/shop", true},
		{"https://${HOST:-VALUE}/mcp?token=${T}", false},
		{"https://app:${P:-x@VALUE/}@example.com/mcp", false},
		{"npx ${PACKAGE:-VALUE}", false},
		{"srv --token ${T:-./VALUE.js}", false},
		{"srv --port ${PORT:-VALUE}", false},
	} {
		with := func(value string) claude.Launch {
			words := strings.Fields(strings.ReplaceAll(tt.entry, "VALUE", value))
			if len(words) == 1 {
				return claude.Launch{URL: words[0]}
			}
			return claude.Launch{Command: words[0], Args: words[1:]}
		}
		pinned := &Pin{Items: []Item{Launch(&machine.Machine{}, with("hunter2"))}}
		_, differs := pinned.Judge(Launch(&machine.Machine{}, with("violet")))
		shown := pinned.Items[0].JSON + Masked(with("hunter2"))
		if differs == tt.secret || strings.Contains(shown, "hunter2") == tt.secret {
			t.Errorf("%s is shown as %s, and differs: %t", tt.entry, shown, differs)
		}
	}
}

func TestADefaultIsMaskedBesideTextThatIsNoSecret(t *testing.T) {
	entry := claude.Launch{URL: "https://example.com/${FEED:-q8Zr4Tn1Lw7Xc2Vb9Km5Hd3Fy6}.json"}
	const want = "https://example.com/${FEED:-{secret}}.json"
	pinned := gjson.Get(Launch(&machine.Machine{}, entry).JSON, "url").Str
	if shown := Masked(entry); pinned != want || shown != want {
		t.Errorf("it is pinned as %s and shown as %s, want %s", pinned, shown, want)
	}
}

func TestAPinThatSpellsOutASecretBesideAVariableMatchesAndIsRefreshed(t *testing.T) {
	const spelled = `{"command": ["srv", "PW=${X:-hunter2}"], "env": {"A": "1"}, "transport": ""}`
	pinned := &Pin{Items: []Item{newItem(KindLaunch, "", gjson.Parse(spelled), nil)}}
	entry := claude.Launch{Command: "srv", Args: []string{"PW=${X:-hunter2}"}, Env: map[string]string{"A": "1"}}
	served := &Pin{Items: []Item{Launch(&machine.Machine{}, entry)}}
	next, _ := pinned.Refreshed(served)
	if drift := Compare(pinned, served); len(drift) > 0 || strings.Contains(next.Items[0].JSON, "hunter2") {
		t.Errorf("the drift is %q, and the pin becomes %s", drift, next.Items[0].JSON)
	}
}

func TestAMaskedDefaultLeavesItsVariableWhole(t *testing.T) {
	for value, want := range map[string]string{
		"${X:-abc}def":            "${X:-{secret}}{secret}",
		"${X:-postgres://a:b@db}": "${X:-postgres://a:{secret}@db}",
	} {
		it := Launch(&machine.Machine{}, claude.Launch{Command: "srv", Env: map[string]string{"API_KEY": value}})
		if got := gjson.Get(it.JSON, "env.API_KEY").Str; got != want {
			t.Errorf("%s is pinned as %s, want %s", value, got, want)
		}
	}
}
