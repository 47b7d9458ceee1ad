package secret

import (
	"strings"
	"sync"
)

// A format is a provider's token: a prefix, then min to max characters of an alphabet.
type format struct {
	name     string
	prefixes string // separated by spaces
	body     alphabet
	min, max int
}

// shortestToken is a lower bound on the length of a token, prefix included.
const shortestToken = 20

// formats lists tokens that grant access. Keys that are meant to be published,
// such as Stripe's pk_live_, are left out. Of two that match, the first counts.
var formats = [...]format{
	{"1Password service account token", "ops_eyJ", base64URL | base64Std, 100, 2000},
	{"Adobe client secret", "p8e-", base64URL, 32, 32},
	{"age secret key", "AGE-SECRET-KEY-1", upper | digit, 58, 58},
	{"Alibaba Cloud access key", "LTAI", alphanumeric, 20, 20},
	{"Anthropic API key", "sk-ant-", base64URL, 32, 200},
	{"Apify token", "apify_api_", alphanumeric, 36, 36},
	{"Artifactory key", "AKCp cmVmdGtu", alphanumeric, 56, 69},
	{"Atlassian API token", "ATATT3 ATCTT3", base64URL | equals, 100, 250},
	{"AWS access key", "AKIA ASIA ABIA ACCA", upper | digit, 16, 16},
	{"AWS Bedrock key", "ABSK", base64Std, 109, 269},
	{"Azure storage key", "AccountKey= SharedAccessKey=", base64Std, 44, 88},
	{"Brevo key", "xkeysib- xsmtpsib-", base64URL, 81, 81},
	{"Buildkite token", "bkua_", alphanumeric, 40, 60},
	{"CircleCI token", "CCIPAT_ CCIPRJ_", base64URL, 40, 80},
	{"Clojars token", "CLOJARS_", alphanumeric, 60, 60},
	{"Databricks token", "dapi", hexadecimal, 32, 32},
	{"DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", hexadecimal, 64, 64},
	{"Discord webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", base64URL | slash, 70, 110},
	{"Docker token", "dckr_pat_ dckr_oat_", base64URL, 27, 40},
	{"Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", base64URL | dot, 40, 80},
	{"Duffel token", "duffel_live_", base64URL, 43, 43},
	{"Dynatrace token", "dt0c01.", alphanumeric | dot, 89, 89},
	{"EasyPost key", "EZAK", alphanumeric, 54, 54},
	{"Figma token", "figd_", base64URL, 38, 60},
	{"Fly.io token", "fo1_ fm2_", base64URL | base64Std, 43, 2000},
	{"Frame.io token", "fio-u-", base64URL | equals, 64, 64},
	{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", alphanumeric, 36, 255},
	{"GitHub token", "github_pat_", alphanumeric | underscore, 60, 255},
	{"GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glagent-", base64URL | dot, 20, 320},
	{"Google API key", "AIza", base64URL, 35, 35},
	{"Google OAuth client secret", "GOCSPX-", base64URL, 28, 28},
	{"Google OAuth token", "ya29.", base64URL | dot, 50, 2048},
	{"Grafana token", "glc_ glsa_", base64URL | base64Std, 32, 400},
	{"Groq key", "gsk_", alphanumeric, 48, 56},
	{"HashiCorp Vault token", "hvs. hvb. hvr.", base64URL, 24, 300},
	{"Heroku key", "HRKU-", base64URL, 36, 64},
	{"HubSpot token", "pat-na1- pat-eu1-", hexadecimal | dash, 36, 36},
	{"Hugging Face token", "hf_ api_org_", alphanumeric, 34, 40},
	{"LangSmith key", "lsv2_pt_ lsv2_sk_", hexadecimal | underscore, 43, 43},
	{"Linear key", "lin_api_ lin_oauth_", alphanumeric, 40, 64},
	{"Mapbox secret token", "sk.eyJ", base64URL | dot, 60, 300},
	{"Netlify token", "nfp_", alphanumeric, 36, 40},
	{"New Relic key", "NRAK- NRII-", base64URL, 27, 32},
	{"Notion token", "ntn_ secret_", alphanumeric, 43, 46},
	{"npm token", "npm_", alphanumeric, 36, 36},
	{"OpenAI key", "sk-proj- sk-svcacct- sk-admin-", base64URL, 40, 250},
	{"OpenAI key", "sk-", alphanumeric, 48, 48},
	{"OpenRouter key", "sk-or-v1-", hexadecimal, 64, 64},
	{"Perplexity key", "pplx-", alphanumeric, 48, 48},
	{"Pinecone key", "pcsk_", alphanumeric | underscore, 60, 80},
	{"PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", base64URL, 32, 64},
	{"PostHog personal key", "phx_", alphanumeric, 40, 52},
	{"Postman key", "PMAK-", hexadecimal | dash, 59, 59},
	{"Prefect key", "pnu_ pnb_", alphanumeric, 36, 36},
	{"Pulumi token", "pul-", hexadecimal, 40, 40},
	{"PyPI token", "pypi-AgE", base64URL, 50, 1000},
	{"ReadMe key", "rdme_", alphanumeric, 70, 70},
	{"Replicate token", "r8_", alphanumeric, 37, 37},
	{"RubyGems key", "rubygems_", hexadecimal, 48, 48},
	{"SendGrid key", "SG.", base64URL | dot, 66, 66},
	{"Sentry token", "sntrys_ sntryu_", base64Std | underscore, 60, 400},
	{"Shippo token", "shippo_live_", hexadecimal, 40, 40},
	{"Shopify token", "shpat_ shpca_ shppa_ shpss_", hexadecimal, 32, 32},
	{"Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", alphanumeric | dash, 24, 250},
	{"Slack webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", alphanumeric | slash, 40, 100},
	{"SonarQube token", "squ_ sqp_ sqa_", hexadecimal, 40, 40},
	{"Sourcegraph token", "sgp_", alphanumeric | underscore, 40, 60},
	{"Square token", "sq0atp- sq0csp-", base64URL, 22, 43},
	{"Stripe key", "sk_live_ rk_live_", alphanumeric, 24, 247},
	{"Stripe webhook secret", "whsec_", base64Std, 32, 64},
	{"Supabase key", "sbp_ sb_secret_", base64URL, 30, 48},
	{"Tailscale key", "tskey-", alphanumeric | dash, 30, 100},
	{"Tavily key", "tvly-", alphanumeric | dash, 32, 64},
	{"Typeform token", "tfp_", base64URL, 59, 59},
	{"xAI key", "xai-", alphanumeric, 80, 80},
}

// Formats returns the tokens of known providers and the private keys in s, in
// order. Placeholders and the examples of providers' manuals are not among them.
func Formats(s string) []Match {
	if len(s) < shortestToken {
		return nil
	}
	return search(s, func(s string) []Match { return append(tokens(s), privateKeys(s)...) })
}

// tokens looks only into runs of token characters that are long enough, which
// lets it step over most of any prose or code.
func tokens(s string) []Match {
	var matches []Match
	for i := 0; i+shortestToken <= len(s); {
		gap := i + shortestToken - 1
		for gap >= i && anyToken.has(s[gap]) {
			gap--
		}
		if gap >= i {
			i = gap + 1
			continue
		}
		for end := i + anyToken.span(s[i:]); i < end; {
			name, n := tokenAt(s, i)
			if name != "" {
				matches = append(matches, Match{Start: i, End: i + n, Name: name})
			}
			i += max(n, alphanumeric.span(s[i:])+1)
		}
	}
	return matches
}

// tokenAt returns the name and length of the token at s[i:]. For the likeness
// of one it returns only a length, so that the same text is not measured again.
func tokenAt(s string, i int) (name string, length int) {
	for _, p := range prefixesFrom(s[i]) {
		rest, ok := strings.CutPrefix(s[i:], p.text)
		if !ok {
			continue
		}
		n := p.body.span(rest)
		if n < p.min {
			continue
		}
		body := strings.TrimRight(rest[:n], ".")
		fits := p.min <= len(body) && len(body) <= p.max && alphanumeric.span(rest[n:]) == 0
		if fits && !exampleToken(body) && !incidental(s[:i], p.text) {
			return p.name, len(p.text) + len(body)
		}
		length = max(length, len(p.text)+n)
	}
	return "", length
}

// incidental reports whether the text before a prefix shows it to be no secret.
func incidental(before, prefix string) bool {
	// Three characters turn up by chance inside base64url.
	if len(prefix) <= 3 && (strings.HasSuffix(before, "-") || strings.HasSuffix(before, "_")) {
		return true
	}
	// A signed link names the key that signed it, and is made to be handed on.
	return strings.HasSuffix(before, "X-Amz-Credential=") || strings.HasSuffix(before, "AWSAccessKeyId=")
}

type prefix struct {
	text string
	*format
}

var (
	prefixesOnce sync.Once
	prefixes     [256][]prefix
)

func prefixesFrom(first byte) []prefix {
	prefixesOnce.Do(func() {
		for i := range formats {
			for text := range strings.SplitSeq(formats[i].prefixes, " ") {
				prefixes[text[0]] = append(prefixes[text[0]], prefix{text, &formats[i]})
			}
		}
	})
	return prefixes[first]
}
