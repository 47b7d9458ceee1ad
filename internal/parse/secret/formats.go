package secret

// A format is a provider's token: a prefix, then min to max characters of an alphabet.
type format struct {
	name     string
	prefixes []string
	body     alphabet
	min, max int
}

// shortestToken is a lower bound on the length of a token, prefix included.
const shortestToken = 20

// formats lists tokens that grant access. Keys that are meant to be published,
// such as Stripe's pk_live_, are left out. Of two that match, the first counts.
// The columns are name, prefixes, body, min and max.
var formats = [...]format{
	{"1Password service account token", []string{"ops_eyJ"}, base64URL | base64Std, 100, 2000},
	{"Adobe client secret", []string{"p8e-"}, base64URL, 32, 32},
	{"age secret key", []string{"AGE-SECRET-KEY-1"}, upper | digit, 58, 58},
	{"Alibaba Cloud access key", []string{"LTAI"}, alphanumeric, 20, 20},
	{"Anthropic API key", []string{"sk-ant-"}, base64URL, 32, 200},
	{"Apify token", []string{"apify_api_"}, alphanumeric, 36, 36},
	{"Artifactory key", []string{"AKCp", "cmVmdGtu"}, alphanumeric, 56, 69},
	{"Atlassian API token", []string{"ATATT3", "ATCTT3"}, base64URL | equals, 100, 250},
	{"AWS access key", []string{"AKIA", "ASIA", "ABIA", "ACCA"}, upper | digit, 16, 16},
	{"AWS Bedrock key", []string{"ABSK"}, base64Std, 109, 269},
	{"Azure storage key", []string{"AccountKey=", "SharedAccessKey="}, base64Std, 44, 88},
	{"Brevo key", []string{"xkeysib-", "xsmtpsib-"}, base64URL, 81, 81},
	{"Buildkite token", []string{"bkua_"}, alphanumeric, 40, 60},
	{"CircleCI token", []string{"CCIPAT_", "CCIPRJ_"}, base64URL, 40, 80},
	{"Clojars token", []string{"CLOJARS_"}, alphanumeric, 60, 60},
	{"Databricks token", []string{"dapi"}, hexadecimal, 32, 32},
	{"DigitalOcean token", []string{"dop_v1_", "doo_v1_", "dor_v1_"}, hexadecimal, 64, 64},
	{
		"Discord webhook",
		[]string{"discord.com/api/webhooks/", "discordapp.com/api/webhooks/"},
		base64URL | slash, 70, 110,
	},
	{"Docker token", []string{"dckr_pat_", "dckr_oat_"}, base64URL, 27, 40},
	{"Doppler token", []string{"dp.pt.", "dp.st.", "dp.sa.", "dp.ct."}, base64URL | dot, 40, 80},
	{"Duffel token", []string{"duffel_live_"}, base64URL, 43, 43},
	{"Dynatrace token", []string{"dt0c01."}, alphanumeric | dot, 89, 89},
	{"EasyPost key", []string{"EZAK"}, alphanumeric, 54, 54},
	{"Figma token", []string{"figd_"}, base64URL, 38, 60},
	{"Fly.io token", []string{"fo1_", "fm2_"}, base64URL | base64Std, 43, 2000},
	{"Frame.io token", []string{"fio-u-"}, base64URL | equals, 64, 64},
	{"GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, alphanumeric, 36, 255},
	{"GitHub token", []string{"github_pat_"}, alphanumeric | underscore, 60, 255},
	{
		"GitLab token",
		[]string{"glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glagent-"},
		base64URL | dot, 20, 320,
	},
	{"Google API key", []string{"AIza"}, base64URL, 35, 35},
	{"Google OAuth client secret", []string{"GOCSPX-"}, base64URL, 28, 28},
	{"Google OAuth token", []string{"ya29."}, base64URL | dot, 50, 2048},
	{"Grafana token", []string{"glc_", "glsa_"}, base64URL | base64Std, 32, 400},
	{"Groq key", []string{"gsk_"}, alphanumeric, 48, 56},
	{"HashiCorp Vault token", []string{"hvs.", "hvb.", "hvr."}, base64URL, 24, 300},
	{"Heroku key", []string{"HRKU-"}, base64URL, 36, 64},
	{"HubSpot token", []string{"pat-na1-", "pat-eu1-"}, hexadecimal | dash, 36, 36},
	{"Hugging Face token", []string{"hf_", "api_org_"}, alphanumeric, 34, 40},
	{"LangSmith key", []string{"lsv2_pt_", "lsv2_sk_"}, hexadecimal | underscore, 43, 43},
	{"Linear key", []string{"lin_api_", "lin_oauth_"}, alphanumeric, 40, 64},
	{"Mapbox secret token", []string{"sk.eyJ"}, base64URL | dot, 60, 300},
	{"Netlify token", []string{"nfp_"}, alphanumeric, 36, 40},
	{"New Relic key", []string{"NRAK-", "NRII-"}, base64URL, 27, 32},
	{"Notion token", []string{"ntn_", "secret_"}, alphanumeric, 43, 46},
	{"npm token", []string{"npm_"}, alphanumeric, 36, 36},
	{"OpenAI key", []string{"sk-proj-", "sk-svcacct-", "sk-admin-"}, base64URL, 40, 250},
	{"OpenAI key", []string{"sk-"}, alphanumeric, 48, 48},
	{"OpenRouter key", []string{"sk-or-v1-"}, hexadecimal, 64, 64},
	{"Perplexity key", []string{"pplx-"}, alphanumeric, 48, 48},
	{"Pinecone key", []string{"pcsk_"}, alphanumeric | underscore, 60, 80},
	{"PlanetScale token", []string{"pscale_tkn_", "pscale_pw_", "pscale_oauth_"}, base64URL, 32, 64},
	{"PostHog personal key", []string{"phx_"}, alphanumeric, 40, 52},
	{"Postman key", []string{"PMAK-"}, hexadecimal | dash, 59, 59},
	{"Prefect key", []string{"pnu_", "pnb_"}, alphanumeric, 36, 36},
	{"Pulumi token", []string{"pul-"}, hexadecimal, 40, 40},
	{"PyPI token", []string{"pypi-AgE"}, base64URL, 50, 1000},
	{"ReadMe key", []string{"rdme_"}, alphanumeric, 70, 70},
	{"Replicate token", []string{"r8_"}, alphanumeric, 37, 37},
	{"RubyGems key", []string{"rubygems_"}, hexadecimal, 48, 48},
	{"SendGrid key", []string{"SG."}, base64URL | dot, 66, 66},
	{"Sentry token", []string{"sntrys_", "sntryu_"}, base64Std | underscore, 60, 400},
	{"Shippo token", []string{"shippo_live_"}, hexadecimal, 40, 40},
	{"Shopify token", []string{"shpat_", "shpca_", "shppa_", "shpss_"}, hexadecimal, 32, 32},
	{
		"Slack token",
		[]string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xoxc-", "xapp-"},
		alphanumeric | dash, 24, 250,
	},
	{
		"Slack webhook",
		[]string{"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"},
		alphanumeric | slash, 40, 100,
	},
	{"SonarQube token", []string{"squ_", "sqp_", "sqa_"}, hexadecimal, 40, 40},
	{"Sourcegraph token", []string{"sgp_"}, alphanumeric | underscore, 40, 60},
	{"Square token", []string{"sq0atp-", "sq0csp-"}, base64URL, 22, 43},
	{"Stripe key", []string{"sk_live_", "rk_live_"}, alphanumeric, 24, 247},
	{"Stripe webhook secret", []string{"whsec_"}, base64Std, 32, 64},
	{"Supabase key", []string{"sbp_", "sb_secret_"}, base64URL, 30, 48},
	{"Tailscale key", []string{"tskey-"}, alphanumeric | dash, 30, 100},
	{"Tavily key", []string{"tvly-"}, alphanumeric | dash, 32, 64},
	{"Typeform token", []string{"tfp_"}, base64URL, 59, 59},
	{"xAI key", []string{"xai-"}, alphanumeric, 80, 80},
}
