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
		Tool    sarifTool     `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifTool struct {
		Driver sarifDriver `json:"driver"`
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

var sarifLevels = [...]string{unrated: "none", Low: "note", Medium: "warning", High: "error"}

func sarif(findings []Finding) sarifLog {
	results := []sarifResult{}
	rules := []sarifRule{}
	// In a SARIF message, square brackets make links.
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	for _, f := range findings {
		index := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index = len(rules)
			title := "MCP: " + strings.ReplaceAll(f.Rule, "-", " ")
			rules = append(rules, sarifRule{ID: f.Rule, ShortDescription: sarifText{title}})
		}
		headline := join(": ", join(", ", f.subject(), f.Place), f.Message)
		message := join("\n", headline, f.Excerpt, f.Detail, f.Advice)
		results = append(results, sarifResult{
			RuleID:       f.Rule,
			RuleIndex:    index,
			Level:        sarifLevels[f.Severity],
			Message:      sarifText{literal.Replace(show.Block(message))},
			Locations:    f.locations(),
			Fingerprints: map[string]string{"hookpin/v1": f.Server + "/" + f.Key()},
		})
	}
	tool := sarifTool{Driver: sarifDriver{Name: "hookpin", Rules: rules}}
	return sarifLog{
		Schema:  "https://json.schemastore.org/sarif-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{{Tool: tool, Results: results}},
	}
}

func (f Finding) locations() []sarifLocation {
	if f.File == "" {
		return nil
	}
	uri := url.URL{Path: filepath.ToSlash(f.File)}
	if filepath.IsAbs(f.File) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/") // also before a Windows drive
	}
	var location sarifLocation
	location.Physical.Artifact.URI = uri.String()
	location.Physical.Region.StartLine = max(f.Line, 1)
	return []sarifLocation{location}
}
