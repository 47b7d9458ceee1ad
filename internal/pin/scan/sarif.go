package scan

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"hookpin/internal/show"
)

// The part of SARIF 2.1.0 that code scanning services read.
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
		Results []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name  string      `json:"name"`
		Rules []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func sarif(findings []Finding) sarifLog {
	run := sarifRun{Results: []sarifResult{}}
	rules := []sarifRule{}
	// In a SARIF message, square brackets make links.
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	for _, f := range findings {
		index := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index, rules = len(rules), append(rules, sarifRule{f.Rule, sarifText{"MCP: " + strings.ReplaceAll(f.Rule, "-", " ")}})
		}
		message := join("\n", join(": ", join(", ", f.subject(), f.Place), f.Message), f.Excerpt, f.Detail, f.Advice)
		run.Results = append(run.Results, sarifResult{
			RuleID: f.Rule, RuleIndex: index, Level: [...]string{"none", "note", "warning", "error"}[f.Severity],
			Message:      sarifText{literal.Replace(show.Block(message))},
			Locations:    f.locations(),
			Fingerprints: map[string]string{"hookpin/v1": f.Server + "/" + f.Key()},
		})
	}
	run.Tool.Driver = sarifDriver{"hookpin", rules}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

func (f Finding) locations() []sarifLocation {
	if f.File == "" {
		return nil
	}
	uri := url.URL{Path: filepath.ToSlash(f.File)}
	if filepath.IsAbs(f.File) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	var location sarifLocation
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.StartLine = max(f.Line, 1)
	return []sarifLocation{location}
}
