package policy

import (
	"slices"
	"strings"

	"hookpin/internal/footprint"
	"hookpin/internal/parse/strictjson"
)

type urlRule struct{ *lists[urlPattern] }

func compileURL(r *Rule) (checker, error) {
	l, err := compileLists(r, grammar[urlPattern]{parseURLPattern, (*urlPattern).covers})
	return urlRule{l}, err
}

func (u urlRule) judgeCall(r activeRule, q *inquiry) (all ruling) {
	links := q.footprint.Links()
	if r.isRequired() && len(links) == 0 {
		all.add(r.missing("a URL"))
	}
	for _, link := range links {
		all.add(u.judgeContact(r, q, link))
	}
	return all
}

func (u urlRule) judgeArgument(r activeRule, q *inquiry, n strictjson.Node) ruling {
	return rulingOf(u.judgeContact(r, q, footprint.LinkIn(n)))
}

func (u urlRule) judgeContact(r activeRule, q *inquiry, link footprint.Link) Verdict {
	v := u.judgeLink(link)
	if link.Unknown {
		return v
	}
	return r.askOnce(q, v, link.Written)
}

func (u urlRule) judgeLink(link footprint.Link) (v Verdict) {
	switch {
	case link.Unknown:
		v = u.unknownValue()
	case link.Err != nil:
		v = u.unreadableValue(link.Err.Error())
	default:
		v = u.lookUp(func(p *urlPattern, aim aim) bool { return p.matches(link.URL, aim) })
	}
	v = v.about("the URL", link.Written)
	v.Match = link.URL.Host
	return v
}

// maxHosts bounds Decision.Hosts.
const maxHosts = 32

// hosts returns the hosts that the call contacts, for the log.
func (q *inquiry) hosts() (hosts []string) {
	for _, link := range q.footprint.Links() {
		host := link.URL.Host
		if host == "" || len(hosts) == maxHosts || slices.Contains(hosts, host) {
			continue
		}
		// The log drops a host that holds a secret, but would not know one that was put in lower case.
		isAsWritten := strings.Contains(link.Written, host)
		if isAsWritten || q.mask(link.Written) == link.Written {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
