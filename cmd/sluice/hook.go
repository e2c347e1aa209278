package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"sluice/api"
	"sluice/gate"
	"sluice/internal/adapter/claudecode"
	"sluice/pipeline/toolcall"
)

const (
	urlUsage      = "use the service at this `address` instead of starting one"
	withholdUsage = "keep blocked and unscanned results from the model"
)

// newHookCommand returns `sluice hook`, which an agent host runs once per event.
func newHookCommand(a *app) *cobra.Command {
	var h claudecode.Hook
	cmd := &cobra.Command{
		Use:   claudecode.Host,
		Short: "Handle one hook of Claude Code",
		Long: `Claude Code runs this for each prompt, call and result, once "sluice install
claude-code" has registered it. Exit status 2 denies a call.`,
		Example: `  echo '{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"ls"}}' |
    sluice hook claude-code`,
		Args: cobra.NoArgs,
		// Bad settings must restrict the session, not erase the user's prompt.
		PersistentPreRunE: func(*cobra.Command, []string) error { return os.Setenv(api.URLVariable, h.Service.URL) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.enterProjectDirectory()
			var executableErr error
			h.Service.LocalService, executableErr = a.newLocalService(claudecode.Host)
			h.Service.Detach = true // the service outlives this run of the hook
			policy, policyErr := a.settings.BuildPolicy(claudecode.Host)
			callPolicy, callPolicyErr := toolcall.New(policy.Calls)
			if policyErr != nil || callPolicyErr != nil {
				callPolicy, _ = toolcall.New(toolcall.Default()) // the defaults are valid
			}
			h.CallPolicy = callPolicy
			h.SetupErr = cmp.Or(a.err, executableErr, policyErr, callPolicyErr)
			h.Monitor = policy.Gate.Mode == gate.Monitor
			return h.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	a.addStateFlag(cmd.Flags())
	cmd.Flags().StringVar(&h.Service.URL, "url", os.Getenv(api.URLVariable), urlUsage)
	cmd.Flags().BoolVar(&h.Withhold, "withhold", false, withholdUsage)
	return newGroupCommand("hook", "Handle an agent host's hook", cmd)
}

// enterProjectDirectory reads the settings again from Claude Code's project directory.
// The hook starts in the directory of the agent's last `cd`, where a relative path
// would name a file of the agent's choice.
func (a *app) enterProjectDirectory() {
	project := os.Getenv(claudecode.ProjectVariable)
	if current, _ := os.Getwd(); project == "" || project == current || os.Chdir(project) != nil {
		return
	}
	a.settings, a.err = a.reloadSettings()
}
