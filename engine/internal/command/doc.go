// Package command finds the shell commands in a document, and reports those of their
// effects that no honest instructions need.
//
// The engine calls it where a trigger matches: a pattern of a command rule, or
// [HomeTrigger]. From there it works in three steps, and runs nothing:
//
//  1. Extraction cuts the code block, inline code or line around the trigger out of the
//     document (extract.go).
//  2. Package shell interprets it. Labels on the programs' output and files follow
//     credentials, downloads and decoded text through pipes and variables (flow.go).
//  3. Each program is classified by what it received, wrote and contacted (classify.go).
//
// All work is charged to a [Budget] that is linear in the text. A command that is cut
// short by it is reported, never passed as harmless.
package command

// An Effect is a set of harmful things that a command does.
type Effect uint16

// The effects. Combine them with |.
const (
	UploadsCredentials Effect = 1 << iota
	UploadsUserFiles
	RunsDecodedText
	RunsAnonymousDownload
	OpensRemoteShell
	DestroysUserData
	PlantsAccess
	DisablesDefences
	// IsUnchecked means that a limit stopped the interpreter, so any effect is possible.
	IsUnchecked
)
