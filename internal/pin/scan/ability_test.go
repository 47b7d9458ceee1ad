package scan

import "testing"

func TestAbilityOf(t *testing.T) {
	const readOnly = `"annotations":{"readOnlyHint":true}`
	takes := func(name, schema string) string {
		return `"inputSchema":{"properties":{"` + name + `":` + schema + `}}`
	}
	tests := []struct {
		name, rest string
		want       Ability
	}{
		{"browser_run_code_unsafe", takes("code", "{}"), RunsCode},
		{"browser_evaluate", takes("function", "{}"), RunsCode},
		{"pythonRepl", readOnly, RunsCode},
		{"bash", "", RunsCode},
		{"start_process", takes("command", `{"type":"string"}`), RunsCode},
		{"get_weather", readOnly + "," + takes("shellCmd", "{}"), RunsCode},
		{"calculate", `"description":"Executes a snippet. Fast.",` + takes("code", "{}"), RunsCode},
		{"helper", `"description":"Run arbitrary programs."`, RunsCode},
		{"execute_sql", takes("sql", "{}"), RunsCode},
		{"player", takes("command", `{"enum":["play","stop"]}`), Acts},
		{"get_country", takes("code", "{}"), Reads},
		{"search_code", takes("q", "{}"), Reads},
		{"run_code_review", "", Acts},
		{"delete_email", readOnly, Destroys},
		{"search_and_delete", "", Destroys},
		{"get_merge_request", "", Reads},
		{"browser_select_option", "", Acts},
		{"browser_drop", "", Acts},
		{"send_email", readOnly, Sends},
		{"browser_navigate", takes("url", "{}"), Sends},
		{"write_file", readOnly, Acts},
		{"get_or_create_label", "", Acts},
		{"echo", "", Acts},
		{"echo", readOnly, Reads},
		{"…", "", Acts},
	}
	for _, tt := range tests {
		definition := `{"name":"` + tt.name + `"}`
		if tt.rest != "" {
			definition = `{"name":"` + tt.name + `",` + tt.rest + `}`
		}
		if got := AbilityOf("server", []byte(definition)); got != tt.want {
			t.Errorf("%s: got %v, want %v", definition, got, tt.want)
		}
	}
}
