package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"sluice/seal"
)

func newErasureCommand(a *app) *cobra.Command {
	return newGroupCommand("erasure", "Issue and check erasure certificates", newErasureCertifyCommand(a), newErasureVerifyCommand(a))
}

func newErasureCertifyCommand(a *app) *cobra.Command {
	var scope string
	cmd := &cobra.Command{
		Use:   "certify SUBJECT",
		Short: "Print a signed statement that a subject's data was erased",
		Long: `Certify prints a signed statement that a subject's data was erased. It erases
nothing itself. The certificate names the subject by pseudonym.`,
		Example: `  sluice erasure certify customer-42 --scope "learned genes" --keys keys.json > erased.json`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ring, err := a.requireKeyRing(cmd)
			if err != nil {
				return err
			}
			certificate, err := ring.Certify(args[0], scope, time.Now())
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", certificate)
			return err
		},
	}
	cmd.Flags().StringVar(&scope, "scope", "all data", "`text` that says what was erased")
	return cmd
}

func newErasureVerifyCommand(a *app) *cobra.Command {
	var subject string
	cmd := &cobra.Command{
		Use:     "verify FILE",
		Short:   "Check an erasure certificate; exit 1 if it fails",
		Example: "  sluice erasure verify erased.json --subject customer-42 --keys keys.json",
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
			erasure, err := ring.VerifyCertificate(data)
			if err == nil && cmd.Flags().Changed("subject") && erasure.Subject != ring.Pseudonym(subject) {
				err = errors.New("the certificate is for another subject")
			}
			if errors.Is(err, seal.ErrVersion) {
				return fmt.Errorf("%s: %w", args[0], err)
			} else if err != nil {
				printWarning(cmd, "%s: %v", args[0], err)
				return errFinding
			}
			return printLine(cmd, "ok: %q of %s erased at %s", erasure.Scope, erasure.Subject, erasure.Time.Format(time.RFC3339))
		},
	}
	cmd.Flags().StringVar(&subject, "subject", "", "also check that the certificate is for this `id`")
	return cmd
}

func newPseudonymCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "pseudonym ID...",
		Short:   "Print the stable pseudonym for each id",
		Long:    "Pseudonym prints what stands for each id in certificates and, with the setting\npseudonyms, in logs.",
		Example: `  grep "$(sluice pseudonym gw1/main --keys keys.json)" sluice.log`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			ring, err := a.requireKeyRing(cmd)
			if err != nil {
				return err
			}
			for _, id := range ids {
				if err := printLine(cmd, "%s", ring.Pseudonym(id)); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
