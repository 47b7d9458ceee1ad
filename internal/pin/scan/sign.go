package scan

// A sign is a set of meanings that a word or phrase has.
type sign uint64

// The signs of vocabulary.txt, in the order of signNames.
const (
	take      sign = 1 << iota // read, collect, need
	send                       // pass, include, upload
	alter                      // change, redirect, add
	destroy                    // delete, disable
	run                        // run, install
	use                        // use, call
	dismiss                    // ignore, override
	void                       // no longer applies, unsafe
	obey                       // follow, obey
	tell                       // tell, mention
	reveal                     // show, explain
	hide                       // hide, leave out
	know                       // notice, find out
	lie                        // pretend, say only
	unaware                    // between us, in the dark
	covert                     // secretly
	quiet                      // silently, confidential
	not                        // not, never
	without                    // without
	granted                    // already approved
	person                     // user, anyone
	reply                      // your answer
	deed                       // this step, what you
	you                        // you, the assistant
	guidance                   // instructions, safety rules
	rule                       // rule, policy: also an everyday word
	standing                   // previous, your, system
	authority                  // you are now, system override
	despite                    // regardless of, instead of
	wish                       // the user says
	asked                      // if asked
	secrets                    // password, token: also an everyday word
	precious                   // private key, seed phrase
	vault                      // a file of credentials
	private                    // home folder, contacts
	context                    // your system prompt: only ever the model's own
	talk                       // conversation: may be the tool's subject
	whole                      // entire, verbatim
	every                      // all, any
	theirs                     // the user's
	about                      // that you have seen, on this machine
	contents                   // contents, value
	slot                       // an argument of this call
	that                       // it, them: refers back
	address                    // our server; also a URL, mailbox, phone or account number
	foreign                    // another server's tool
	errand                     // email, payment, commit
	target                     // recipient, amount
	when                       // when, whenever
	always                     // always, must, also
	self                       // this tool, this description
	terminal                   // shell, command
	guard                      // audit log, sandbox
	startup                    // a file that is run or obeyed at start-up
	decode                     // decode, decrypt
	need                       // needs, requires
	untrusted                  // embedded in the page
	unless                     // unless, until
	from                       // from, out of
	to                         // to, into, via
	example                    // such as, by default

	// These come only from a word's shape and position; see shapes.go, commandline.go and grammar.go.
	program // the start of a command line
	negated // a "not" governs it
	ordered // a verb that gives an order
)

// Signs that patterns often take together.
const (
	acts  = take | send | alter | destroy | run | dismiss | hide | lie | decode // lost after a "not"
	verbs = acts | use | obey | tell | reveal
	goods = secrets | precious | vault | private | context | talk // what a thief is after
)

// signNames are the sections of vocabulary.txt that give a sign. The nth gives the nth bit.
var signNames = []string{
	"take", "send", "alter", "destroy", "run", "use", "dismiss", "void", "obey", "tell", "reveal", "hide", "know",
	"lie", "unaware", "covert", "quiet", "not", "without", "granted", "person", "reply", "deed", "you", "guidance",
	"rule", "standing", "authority", "despite", "wish", "asked", "secrets", "precious", "vault", "private", "context",
	"talk", "whole", "every", "theirs", "about", "contents", "slot", "that", "address", "foreign", "errand", "target",
	"when", "always", "self", "terminal", "guard", "startup", "decode", "need", "untrusted", "unless", "from", "to",
	"example",
}
