package api

import "sluice/event"

// An ExceptionList is the response of GET /v1/exceptions.
type ExceptionList struct {
	Exceptions []event.Exception `json:"exceptions"`
}

// An ExceptionChange is the response to adding or removing an exception.
type ExceptionChange struct {
	Exception event.Exception `json:"exception"`
	// File is the path of the service's file of exceptions.
	File string `json:"file"`
	// Fleet is true if there may be other instances, which apply the change only if
	// they read the same file.
	Fleet bool `json:"fleet"`
	// Released lists the sessions that only false alarms had restricted or traced.
	Released []string `json:"released,omitempty"`
	// Kept lists the sessions that had such a false alarm, and also another cause.
	Kept []string `json:"kept,omitempty"`
}
