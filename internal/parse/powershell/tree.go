// Package powershell parses the part of PowerShell that people and agents write in a terminal.
//
// It refuses the rest, such as classes and `using`, and text that is not PowerShell. It accepts
// some text that PowerShell refuses, which is safe because PowerShell then runs none of it.
// It knows no command and gives no meaning to anything; that is for the shell package.
package powershell

// A Node is a statement or an expression.
type Node interface{ isNode() }

type node struct{}

func (node) isNode() {}

// A Block is a whole script, or { … }. Its begin, process and end parts follow each other.
type Block struct {
	node
	Params     []Param
	Statements []Node
}

// A Param is one parameter of a block.
type Param struct {
	Name    string
	Types   []string
	Default Node // or nil
}

// A Pipeline is one or more stages. Only the first can be anything but a Command.
type Pipeline struct {
	node
	Stages     []Stage
	Background bool // it ends in &
}

// A Stage is a command or an expression, with its redirections.
type Stage struct {
	Node         Node
	Redirections []Redirection
}

// A Redirection is such as > file or 2>&1.
type Redirection struct {
	Stream  byte // '1' to '6', or '*'
	Appends bool
	File    Node // nil if it goes to another stream
}

// A Chain is pipelines that are joined by && and ||.
type Chain struct {
	node
	First Node
	Links []Link
}

// A Link is a pipeline after && or ||.
type Link struct {
	OnFailure bool
	Pipeline  Node
}

// A Command is a call of a cmdlet, a function, a program or a block.
type Command struct {
	node
	Name   Argument
	Args   []Argument
	Dotted bool // it follows a dot, and so runs in the caller's scope
}

// An Argument is -Parameter, -Parameter:Value or a Value.
type Argument struct {
	Parameter string // without its dash
	Value     Node
	Splatted  bool   // as in @options
	Bare      bool   // it has no quotes
	Source    string // as the script spells it
}

// An Assignment is such as $a = b or $a.b += c.
type Assignment struct {
	node
	Target, Value Node
	Operator      string // what stands before the =
}

// An If has a clause for if and each elseif. That for else has no Condition.
type If struct {
	node
	Clauses []Clause
}

// A Clause is a condition and what runs if it holds.
type Clause struct {
	Condition Node
	Body      *Block
}

// A Switch runs any of its clauses for each item of Subject.
type Switch struct {
	node
	Subject   Node
	ReadsFile bool // the items are the lines of the file Subject
	Clauses   []Clause
}

// A Loop is while, do or for.
type Loop struct {
	node
	Start Node   // or nil
	Head  []Node // what is evaluated between passes
	Body  *Block
}

// A ForEach is the foreach statement.
type ForEach struct {
	node
	Variable string
	Items    Node
	Body     *Block
}

// A Try is try, catch and finally. A trap is one with nothing but a handler.
type Try struct {
	node
	Body, Finally *Block // or nil
	Handlers      []*Block
}

// A Function defines a function or a filter.
type Function struct {
	node
	Name string
	Body *Block
}

// A Jump is return, exit, throw, break or continue.
type Jump struct {
	node
	Keyword string // in lower case
	Value   Node   // or nil
}

// A Text is a string or a number that needs no evaluation.
type Text struct {
	node
	Value string
}

// An Expandable is a string with variables or subexpressions in it.
type Expandable struct {
	node
	Parts []Node
}

// A Variable is $name. Its Name has any scope or drive, as in env:PATH.
type Variable struct {
	node
	Name string
}

// A Group is ( … ), $( … ) or @( … ).
type Group struct {
	node
	Statements []Node
	IsArray    bool
}

// A List is items with commas between them.
type List struct {
	node
	Items []Node
}

// A Table is @{ … }.
type Table struct {
	node
	Keys, Values []Node
}

// A Type is [Name], or with an Operand a conversion to that type.
type Type struct {
	node
	Name    string
	Operand Node
}

// A Member is a property, or the call of a method.
type Member struct {
	node
	Of, Name Node
	Static   bool // it follows ::
	IsCall   bool
	Args     []Node
}

// An Index is Of[Key].
type Index struct {
	node
	Of, Key Node
}

// An Operation is an operator with one or two operands, or ? with three.
type Operation struct {
	node
	Operator string // in lower case
	Operands []Node
}
