package toolcall

import "maps"

// readOnlyProviderTools lists the providers' tools that have calls which change
// nothing.
const readOnlyProviderTools = `
	str_replace_based_edit_tool str_replace_editor text_editor_code_execution memory web_search_preview update_plan`

// addProviderTools adds the tools that the APIs of Anthropic and OpenAI define,
// and Codex's. Anthropic's bash has the description of Claude Code's, and
// OpenAI's apply_patch that of OpenClaw's.
func addProviderTools(tools map[string]Tool) {
	editor := Tool{
		Action:      "command",
		ReadActions: splitNames("view"),
		Targets:     splitNames("path"),
		Content:     splitNames("file_text new_str insert_text"),
	}
	memory := editor
	memory.Removes = splitNames("old_path")
	memory.Writes = splitNames("new_path")
	memory.Content = splitNames("file_text new_str insert_text content text")
	memory.Memory = true
	shell := Tool{
		Needs:    listCapabilities(RunPrograms),
		Commands: splitNames("command commands cmd script"),
		Workdir:  splitNames("workdir working_directory cwd"),
		Env:      splitNames("env"),
	}
	maps.Copy(tools, map[string]Tool{
		"str_replace_based_edit_tool": editor,
		"str_replace_editor":          editor,
		"text_editor_code_execution":  editor,
		"memory":                      memory,
		"bash_code_execution":         shell,

		"shell":              shell,
		"local_shell":        shell,
		"shell_command":      shell,
		"exec_command":       shell,
		"write_stdin":        {Needs: listCapabilities(RunPrograms), Keys: splitNames("chars")},
		"code_interpreter":   tools["code_execution"],
		"web_search_preview": tools["web_search"],
		"update_plan":        {},
	})
}
