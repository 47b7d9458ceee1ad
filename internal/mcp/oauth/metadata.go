package oauth

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
)

const maxMetadata = 1 << 20

// A fixedMetadata answers the library's discovery from the document that an entry names, since the library has no
// way to be given one. It still checks the document as it would any other. All other requests go on to next.
type fixedMetadata struct {
	next     http.RoundTripper
	resource string
	document []byte
	parsed   oauthex.AuthServerMeta
}

// fetchMetadata reads the authorisation server's metadata at address, for a login to resource.
func fetchMetadata(ctx context.Context, client *http.Client, address, resource string) (*fixedMetadata, error) {
	fixed := &fixedMetadata{next: client.Transport, resource: resource}
	if err := fixed.read(ctx, client, address); err != nil {
		err = fmt.Errorf("reading the authorisation server's metadata: %w", mcp.WithoutURL(err))
		return nil, show.Hint(err, "check oauth.authServerMetadataUrl in the server's entry")
	}
	return fixed, nil
}

func (f *fixedMetadata) read(ctx context.Context, client *http.Client, address string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	f.document, err = files.ReadAll(resp.Body, 0, maxMetadata)
	if err != nil {
		return err
	}
	if json.Unmarshal(f.document, &f.parsed) != nil || f.parsed.Issuer == "" {
		return fmt.Errorf("the answer (HTTP %d) is no JSON object with an issuer", resp.StatusCode)
	}
	return nil
}

func (f *fixedMetadata) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	switch {
	case strings.HasPrefix(req.URL.Path, "/.well-known/oauth-authorization-server"):
		body = f.document
	case strings.HasPrefix(req.URL.Path, "/.well-known/oauth-protected-resource"):
		body, _ = json.Marshal(oauthex.ProtectedResourceMetadata{ // strings always encode
			Resource:             f.resource,
			AuthorizationServers: []string{f.parsed.Issuer},
			ScopesSupported:      f.parsed.ScopesSupported,
		})
	default:
		return f.next.RoundTrip(req)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body))}, nil
}
