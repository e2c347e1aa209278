package bench

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"time"

	"sluice/automata"
	"sluice/internal/libhs"
)

// A compilerProcess runs libhs's compiler in a child process, because a compilation
// cannot be cancelled otherwise. Requests and responses alternate, encoded by gob.
type compilerProcess struct {
	*process
	requests  *gob.Encoder
	responses *gob.Decoder
}

// A compileRequest asks a compilerProcess to compile Sources.
type compileRequest struct {
	LibraryPath string // empty for the system's libhs
	Sources     []string
	Mode        libhs.Mode
	// UsesBackend compiles with the hyperscan back end and discards the result.
	UsesBackend bool
}

func newCompileRequest(libraryPath string, p Patterns) compileRequest {
	request := compileRequest{LibraryPath: libraryPath, Sources: p.Sources}
	if p.Literal {
		request.Mode = libhs.Literal
	}
	return request
}

// A compileResponse is the result of a compileRequest.
type compileResponse struct {
	Database   []byte // serialized
	Rejections []libhs.RejectedPattern
	CPUTime    time.Duration
}

func (r *runner) startCompiler(ctx context.Context) (*compilerProcess, error) {
	p, err := r.newProcess(ctx, nil, "bench", "helper", "libhs")
	if err != nil {
		return nil, err
	}
	in, out, err := p.startWithPipes()
	if err != nil {
		return nil, err
	}
	return &compilerProcess{p, gob.NewEncoder(in), gob.NewDecoder(out)}, nil
}

// compileInChild serves request in a new process, within Config.CompileTime.
func (r *runner) compileInChild(ctx context.Context, request compileRequest) (*compileResponse, error) {
	c, err := r.startCompiler(ctx)
	if err != nil {
		return nil, err
	}
	response, err := c.compilePatterns(request, r.CompileTime)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	c.stop()
	return response, nil
}

// compilePatterns returns the response to request, or errCompileTimeout. On error
// the process is stopped.
func (c *compilerProcess) compilePatterns(request compileRequest, timeout time.Duration) (*compileResponse, error) {
	deadline := time.AfterFunc(timeout, func() { _ = c.Process.Kill() })
	response := new(compileResponse)
	err := c.requests.Encode(request)
	if err == nil {
		err = c.responses.Decode(response)
	}
	switch {
	case !deadline.Stop():
		c.stop()
		return nil, errCompileTimeout
	case err != nil:
		c.stop()
		return nil, c.wrapError(err)
	}
	return response, nil
}

// serveCompiler is the child side of a compilerProcess. It returns at the end of in.
func serveCompiler(in io.Reader, out io.Writer) error {
	requests, responses := gob.NewDecoder(in), gob.NewEncoder(out)
	for {
		var request compileRequest
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		response, err := request.compileSources()
		if err != nil {
			return err
		}
		if err := responses.Encode(response); err != nil {
			return err
		}
	}
}

func (request *compileRequest) compileSources() (response compileResponse, err error) {
	if request.UsesBackend {
		p := Patterns{Sources: request.Sources, Literal: request.Mode&libhs.Literal != 0}
		_, err = p.compileSet(automata.WithBackend(automata.Hyperscan))
		return response, err
	}
	library, err := libhs.Open(request.LibraryPath)
	if err != nil {
		return response, err
	}
	start := readCPUTime()
	database, rejections, err := library.Compile(request.Sources, request.Mode)
	if err != nil {
		return response, err
	}
	response = compileResponse{Rejections: rejections, CPUTime: readCPUTime() - start}
	response.Database, err = database.Serialize()
	return response, err
}
