// Package guardpage gives tests memory between two inaccessible pages, so that a
// read or write of one byte too many is a crash. It needs a Unix system.
package guardpage
