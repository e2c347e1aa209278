// Package shell reports what a command line may do to files, hosts and
// variables, without running it.
//
// It is an abstract interpreter: it evaluates a script as a shell would, but
// takes every branch, and models common programs with a table of their
// arguments. Values are strings with the markers of package pathname, so that
// an unknown value keeps as hints the words that it was derived from. In
// "rm $(ls | grep SOUL)" the argument of rm is unknown, with the hint SOUL.
//
// Invariants:
//
//   - No program is run, and no file or connection is opened.
//   - Effects are over-approximated: those of every branch are reported, and
//     the arguments of a program that is not in the table are [Opaque].
//   - The table is an allowlist. A program with an option that its row does not
//     list is evaluated as if it were not in the table, too.
//   - An argument of such a program that parses as a command is evaluated as one.
//   - Every step is charged to a [Budget] that is linear in the length of the
//     script. When it is exhausted, evaluation stops with [ErrTooComplex].
//
// A name in a sentence is not a path. A sentence is several words without options,
// operators or quotes, and not the value of an option such as -c or --eval. A look-up
// of a subdomain or a computed name counts as sending data, because the domain's name
// server receives it. A manifest does not apply to the commands in an unknown program's
// arguments, since "pip install a" does not run install.
package shell
