package shell

import "slices"

// followContent reports the program's operands and input as read, or as only used
// if it shows nothing of them. A filter leaves that to whatever takes its output.
func (r *invocation) followContent() {
	reads := slices.Concat(r.reads, r.takeInput())
	switch {
	case len(reads) == 0:
	case r.hasSideChannel():
		r.reportShown(reads)
	case r.has(traitBlind):
		r.reportUsed(reads)
	case r.has(traitFilter) && r.wrapper == nil: // a wrapper such as tmux or script keeps what its command prints
		r.printContent(reads)
	default:
		r.reportShown(reads)
	}
}

// hasSideChannel reports whether content may leave the program by another way than
// its output: as with sort -o, xargs echo, or the errors of wc --files0-from=-.
func (r *invocation) hasSideChannel() bool {
	if r.sedDoesMore || r.has(traitEdits) {
		return true
	}
	return slices.ContainsFunc(r.cmd.args, func(x arg) bool {
		readsOnTheSide := x.role == roleRead && x.kind == kindValue
		return readsOnTheSide || x.role == roleWrite || x.role == roleCmd || x.role == roleScript
	})
}
