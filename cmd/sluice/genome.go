package main

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"sluice/event"
	"sluice/identity"
	"sluice/pipeline"
	"sluice/seal"
	"sluice/stream"
)

func newGenomeCommand(a *app) *cobra.Command {
	return newGroupCommand("genome", "Seal, verify and render genomes", newGenomeSealCommand(a), newGenomeVerifyCommand(a),
		newGenomeRenderCommand(a))
}

func newGenomeSealCommand(a *app) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "seal FILE",
		Short: "Print a genome with a new seal",
		Long: `Seal prints the genome with a new seal. Without --force, it exits 1 if the genome
has a seal that does not hold, and 2 if the name of a field is misspelt.`,
		Example: "  sluice genome seal genome.json --keys keys.json > sealed.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ring, err := a.requireKeyRing(cmd)
			if err != nil {
				return err
			}
			data, err := readSealable(cmd, args[0])
			if err != nil {
				return err
			}
			sealed, err := identity.Seal(ring, data)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if err := checkBeforeSealing(cmd, ring, args[0], data); err != nil && !force {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", sealed)
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "seal a genome whose seal is broken, or whose fields seem misspelt")
	return cmd
}

// checkBeforeSealing warns of a broken seal and of each unknown field in the genome
// data. It returns an exit status for a broken seal or a misspelt field.
func checkBeforeSealing(cmd *cobra.Command, ring *seal.Ring, name string, data []byte) (status error) {
	for _, field := range identity.ListUnknownFields(data) {
		if field.Suggestion == "" {
			printWarning(cmd, "%s: unknown field %q has no effect on the prompt", name, field.Path)
			continue
		}
		printWarning(cmd, "%s: unknown field %q; did you mean %q? Sealing it as it is needs --force", name, field.Path, field.Suggestion)
		status = exitStatus(exitError)
	}
	if err := identity.Verify(ring, data); err != nil && !errors.Is(err, seal.ErrUnsealed) {
		printWarning(cmd, "%s: %s: %v; review the genome, since sealing it again needs --force", name, identity.MapErrorToReason(err), err)
		return errFinding
	}
	return status
}

func newGenomeVerifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify FILE",
		Short: "Check a genome's seal; exit 1 if it fails",
		Long: `Verify checks a genome's seal, whatever the setting seal says. With keys an
unsealed genome fails, and without keys a sealed one does.`,
		Example: "  sluice genome verify sealed.json --keys keys.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			genome, err := a.openGenome(cmd, args[0], pipeline.SealEnforce)
			if err != nil {
				return err
			}
			state := "the seal holds"
			if a.settings.Identity.Keys == "" {
				state = "no keys and no seal, so nothing was checked"
			}
			return printLine(cmd, "ok: %s; identity hash %s", state, genome.Agent.Hash())
		},
	}
}

func newGenomeRenderCommand(a *app) *cobra.Command {
	var log string
	var budget uint32
	cmd := &cobra.Command{
		Use:   "render FILE",
		Short: "Print the prompt section of a genome and its gene log",
		Long: `Render prints the identity block, the germline, and the log's genes that pass
the purpose guard. If the seal fails, it prints nothing and exits 1.`,
		Example: "  sluice genome render sealed.json --log genes.jsonl --budget 4000 --keys keys.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			mode := a.settings.Identity.Seal
			if !a.settings.Policy.Gate.Layers.Seal {
				mode = pipeline.SealOff
			}
			genome, err := a.openGenome(cmd, args[0], mode)
			if err != nil {
				return err
			}
			replay := genome.Replay()
			if log != "" {
				if err := replayLog(cmd, replay, log); err != nil {
					return err
				}
			}
			limit := identity.NoBudget
			if cmd.Flags().Changed("budget") {
				limit = int(budget)
			}
			section := replay.Render(limit)
			if size := utf8.RuneCountInString(section); size > limit {
				printWarning(cmd, "the identity block is never dropped, and takes %d characters", size)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), section)
			return err
		},
	}
	cmd.Flags().StringVar(&log, "log", "", "replay the gene_write events in this `file`")
	cmd.Flags().Uint32Var(&budget, "budget", 0, "drop genes to keep within this many `characters` (default no limit)")
	return cmd
}

// openGenome reads a genome and verifies its seal. A failed seal is errFinding if
// mode is SealEnforce, silent if it is SealOff, and otherwise a warning.
func (a *app) openGenome(cmd *cobra.Command, name string, mode pipeline.SealMode) (*identity.Genome, error) {
	ring, err := a.loadKeyRing(cmd)
	if err != nil {
		return nil, err
	}
	data, err := readSealable(cmd, name)
	if err != nil {
		return nil, err
	}
	// Malformed JSON is left to Parse, whose error gives the position.
	verifyErr := identity.Verify(ring, data)
	reason := identity.MapErrorToReason(verifyErr)
	if verifyErr != nil && reason != event.ReasonMalformed && mode != pipeline.SealOff {
		if ring == nil {
			verifyErr = errors.New("it is sealed: name the key ring with --keys")
		}
		printWarning(cmd, "%s: %s: %v", name, reason, verifyErr)
		if mode == pipeline.SealEnforce {
			return nil, errFinding
		}
	}
	genome, err := identity.Parse(data)
	if err == nil && reason == event.ReasonMalformed {
		err = verifyErr
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return genome, nil
}

// replayLog applies the gene_write events in the named file to replay. It stops at
// an unreadable event, which may have removed a gene.
func replayLog(cmd *cobra.Command, replay *identity.Replay, name string) error {
	files := &stream.Files{Names: []string{name}, Stdin: cmd.InOrStdin()}
	defer files.Close()
	var (
		batch   stream.Batch
		decoder event.Decoder
		e       event.Event
		readErr error
	)
	for readErr == nil {
		batch.Records, batch.Buffer = batch.Records[:0], batch.Buffer[:0]
		readErr = files.Read(cmd.Context(), &batch)
		for _, record := range batch.Records {
			if decodeErr := decoder.Decode(&record, &e); decodeErr != nil {
				return fmt.Errorf("%s, line %d: %w", name, record.Line, decodeErr)
			}
			if e.Kind != event.GeneWrite {
				continue
			}
			if reason := replay.Apply(e.Agent, e.Gene); reason != "" && reason != identity.ReasonOtherAgent {
				printWarning(cmd, "%s, line %d: ignored: %s", name, record.Line, reason)
			}
		}
	}
	if errors.Is(readErr, io.EOF) {
		return nil
	}
	return readErr
}
