package hook_test

import (
	"path/filepath"
	"strings"
	"testing"

	"hookpin/internal/parse/strictjson"
	"hookpin/policy"
)

func TestAPromptCannotAttachWhatMayNotBeRead(t *testing.T) {
	w := newWorld(t, "[rate.reads]\ntools = ['Read']\nmax = '1/h'\n")
	value := w.plant(".env")
	w.plant("my app/.env")
	w.plant(".envrc")
	w.write(filepath.Join(w.project, "prod.tfvars"), "region = \"eu-west-1\"\n")
	w.write(filepath.Join(w.project, "README.md"), "")
	w.write(filepath.Join(w.project, "harmless", ".env"), "PORT=1\n")
	for prompt, held := range map[string]bool{
		"@.env":                       true,
		"see @README.md and\n@.env.":  true,
		"what is in @./.env#L1-2?":    true,
		"看。@.env":                     true,
		`open @"my app/.env" for me`:  true,
		"see @.envrc":                 true,
		"see @prod.tfvars":            false,
		"see @README.md":              false,
		"see @harmless/.env":          false,
		"see .env, or mail pat@.env":  false,
		"ask @pat about @missing.env": false,
	} {
		reply := w.send("UserPromptSubmit", "", "", `,"prompt":`+strictjson.Quote(prompt))
		if (reply.Decision == policy.Deny) != held || strings.Contains(reply.Reason, ".secrets: ") != held {
			t.Errorf("%q: got %v, %q", prompt, reply.Decision, reply.Reason)
		}
		if strings.Contains(reply.Reason, value) {
			t.Errorf("%q: the reason shows the secret", prompt)
		}
	}
}

func TestAScheduledPromptCannotAttachWhatTheEarlierPolicyDenies(t *testing.T) {
	const prompt = "sum up @customers.csv"
	w := newWorld(t, "[path.customers]\ndeny = ['./customers.csv']\n")
	w.write(filepath.Join(w.project, "customers.csv"), "")
	w.call("PreToolUse", "cron", "CronCreate", `{"prompt":"`+prompt+`"}`)
	w.rewrite("")
	if reply := w.prompt(prompt); reply.Decision != policy.Deny {
		t.Errorf("the model's own prompt got %s", reply.JSON())
	}
	if reply := w.prompt("please " + prompt); reply.Decision == policy.Deny {
		t.Errorf("the person's prompt got %s", reply.JSON())
	}
}
