package scan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"hookpin/internal/parse/strictjson"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

// The part of SARIF 2.1.0 that GitHub's code scanning reads.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations,omitempty"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
		Properties       struct {
			Tags     []string `json:"tags"`
			Severity string   `json:"security-severity"`
		} `json:"properties"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// GitHub rejects a file with more than 25,000 results, or with more than 10 MB once it is compressed.
const (
	maxResults     = 25_000
	maxResultBytes = 9_000_000 // of all results, before compression
	maxMessage     = 16 << 10  // so that one long difference cannot crowd out the other results
)

var (
	sarifLevels = [...]string{unrated: "none", Low: "note", Medium: "warning", High: "error"}
	// These lie in GitHub's bands of the same names.
	securitySeverities = [...]string{unrated: "0.0", Low: "2.0", Medium: "5.5", High: "8.0"}
)

// WriteSARIF prints findings for code scanning, the gravest first. version is hookpin's.
// Their files are absolute, or start at the repository's root.
func WriteSARIF(w io.Writer, m *machine.Machine, version string, findings []Finding) error {
	findings = slices.Clone(findings)
	Sort(findings)
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}}
	rules := []sarifRule{}
	places := newLocator(m)
	timesSeen := map[string]int{}
	size := 0
	for i, f := range findings {
		result := f.sarifResult(places, timesSeen)
		encoded, _ := json.MarshalIndent(result, "        ", "  ") // as deep as it will stand
		size += len(encoded)
		if i == maxResults || size > maxResultBytes {
			text := show.Count(len(findings)-i, "finding") + " of the lowest severity did not fit in this file."
			run.Invocations = []sarifInvocation{{true, []sarifNotification{{sarifText{text}}}}}
			break
		}
		result.RuleIndex = slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if result.RuleIndex < 0 {
			result.RuleIndex = len(rules)
			rules = append(rules, f.sarifRule())
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = sarifDriver{Name: "hookpin", Version: version, Rules: rules}
	const schema = "https://json.schemastore.org/sarif-2.1.0.json"
	return strictjson.WriteIndented(w, sarifLog{Schema: schema, Version: "2.1.0", Runs: []sarifRun{run}})
}

// sarifRule describes the rule of a finding. GitHub has one security severity for a rule, which is this finding's.
func (f Finding) sarifRule() sarifRule {
	description, help := describeRule(f.Rule)
	rule := sarifRule{
		ID:               f.Rule,
		ShortDescription: sarifText{"MCP: " + strings.ReplaceAll(f.Rule, "-", " ")},
		FullDescription:  sarifText{description},
		Help:             sarifText{help},
	}
	rule.Properties.Tags = []string{"security"}
	rule.Properties.Severity = securitySeverities[f.Severity]
	return rule
}

// sarifResult counts the finding in timesSeen, so that equal ones get different fingerprints.
func (f Finding) sarifResult(places *locator, timesSeen map[string]int) sarifResult {
	location, elsewhere := places.locate(f)
	headline := join(": ", join(", ", f.subject(), f.Place, elsewhere), f.Message)
	message := join("\n", headline, f.Excerpt, show.Clip(f.Detail, maxMessage/2), f.Advice)
	// In a SARIF message, square brackets make links and braces make placeholders.
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

	identity := f.Server + "/" + f.Key()
	timesSeen[identity]++
	return sarifResult{
		RuleID:    f.Rule,
		Level:     sarifLevels[f.Severity],
		Message:   sarifText{literal.Replace(show.Block(show.Clip(message, maxMessage)))},
		Locations: []sarifLocation{location},
		Fingerprints: map[string]string{
			"hookpin/v1": identity,
			// GitHub reads only this one. A hash of the line would not do: many findings can share one.
			"primaryLocationLineHash": fmt.Sprintf("%.8x:%d", sha256.Sum256([]byte(identity)), timesSeen[identity]),
		},
	}
}

// describeRule returns what a rule finds and what to do about it, in words that hold for all its findings.
func describeRule(id string) (description, help string) {
	if e, ok := explanationOf(id, textRules); ok {
		return "The rule is about text that an MCP server shows to the model. " + e.message, e.advice
	}
	if e, ok := explanationOf(id, configRules); ok {
		return e.message, e.advice
	}
	return "An MCP server differs from what a person accepted, or its pin needs attention.",
		`Read what "hookpin check" shows. If that is in order, accept it with "hookpin pin".`
}
