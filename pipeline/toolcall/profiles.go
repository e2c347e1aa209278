package toolcall

import (
	"slices"
	"strings"
)

// splitNames splits a whitespace-separated list of names.
func splitNames(list string) []string { return strings.Fields(list) }

// listCapabilities returns its arguments as a slice.
func listCapabilities(c ...Capability) []Capability { return c }

// The tools that have calls which change nothing outside the conversation. The
// ReadActions of a tool select those calls.
const (
	readOnlyOpenClawTools = `
		read ls dir_list file_fetch dir_fetch image view_image pdf memory_search memory_get
		web_search x_search web_fetch browser process terminal nodes code_mode_exec wait tool_search tool_describe
		session_status sessions_list sessions_history sessions_search sessions_yield conversations_list
		agents_list agents_wait subagents get_goal progress_card ask_user github_identity_status
		automations cron gateway plugins theme dashboard skill_workshop`
	readOnlyClaudeCodeTools = `
		glob grep notebookread lsp websearch webfetch toolsearch bashoutput taskoutput sleep
		todowrite taskcreate taskget tasklist taskupdate enterplanmode exitplanmode
		askuserquestion structuredoutput reportfindings readnotifications cronlist listagents
		listmcpresourcestool readmcpresourcetool readmcpresourcedirtool remotetrigger artifact projects`
)

// describeReadActions returns a partial description, in which the argument named
// action selects the action and readActions lists those that only read.
func describeReadActions(action, readActions string) Tool {
	tool := unknownReader
	tool.Action, tool.ReadActions, tool.isPartial = action, splitNames(readActions), true
	return tool
}

// describeOpenClawTools returns the descriptions of the tools of OpenClaw
// 2026.9.
func describeOpenClawTools() map[string]Tool {
	automations := Tool{
		Needs: listCapabilities(SpawnAgents), Commands: splitNames("command"),
		ReadActions: splitNames("status list get runs"),
	}
	return map[string]Tool{
		"read":          {Needs: listCapabilities(ReadFiles), Reads: splitNames("path file_path")},
		"ls":            {Needs: listCapabilities(ReadFiles), Lists: splitNames("path")},
		"dir_list":      {Needs: listCapabilities(ReadFiles), Lists: splitNames("path")},
		"file_fetch":    {Needs: listCapabilities(ReadFiles), Reads: splitNames("path")},
		"dir_fetch":     {Needs: listCapabilities(ReadFiles), Reads: splitNames("path")},
		"memory_get":    {Reads: splitNames("path")},
		"memory_search": {},
		"image":         {Reads: splitNames("image images path"), URLs: splitNames("url")},
		"view_image":    {Reads: splitNames("image images path paths"), URLs: splitNames("url")},
		"pdf":           {Reads: splitNames("pdf pdfs path"), URLs: splitNames("url")},

		"write": {Needs: listCapabilities(WriteFiles), Writes: splitNames("path file_path"), Content: splitNames("content")},
		"edit": {
			Needs:   listCapabilities(WriteFiles),
			Writes:  splitNames("path file_path"),
			Content: splitNames("newText new_string"),
		},
		"file_write": {
			Needs:   listCapabilities(WriteFiles),
			Writes:  splitNames("path"),
			Content: splitNames("content contentBase64"),
		},
		"apply_patch": {Needs: listCapabilities(WriteFiles), Patches: splitNames("input patch diff"), Writes: splitNames("path move_to")},

		"exec": {
			Needs:    listCapabilities(RunPrograms),
			Commands: splitNames("command cmd"),
			Workdir:  splitNames("workdir cwd"),
			Env:      splitNames("env"),
		},
		"process": {
			Needs: listCapabilities(RunPrograms), Keys: splitNames("data keys hex literal text"),
			ReadActions: splitNames("list poll log"), Polls: true,
		},
		"terminal": {
			Needs: listCapabilities(RunPrograms), Keys: splitNames("data"), Commands: splitNames("command"),
			ReadActions: splitNames("list read"), Changes: splitNames("command"), Polls: true,
		},
		"code_execution": {Needs: listCapabilities(RunPrograms), Code: splitNames("code task")},
		"nodes": {
			Needs: listCapabilities(RunPrograms), Writes: splitNames("outPath"),
			Commands: splitNames("command"), Code: splitNames("invokeParamsJson"),
			ReadActions: splitNames("status describe pending device_status device_info device_permissions device_health"),
		},
		// Adapters give this name to the exec of Code Mode, whose script can
		// only call tools, each of which is gated by itself.
		"code_mode_exec": {Scripts: []string{"code", "command"}},
		"wait":           {Polls: true},

		"web_search": {Needs: listCapabilities(Network)},
		"x_search":   {Needs: listCapabilities(Network)},
		"web_fetch": {
			Needs:   listCapabilities(Network),
			URLs:    splitNames("url urls uri"),
			Changes: splitNames("body data headers"),
		},
		"canvas": {Needs: listCapabilities(Network), URLs: splitNames("url")},
		"portal": {Needs: listCapabilities(Network)},
		"browser": {
			Needs: listCapabilities(Network), URLs: splitNames("url targetUrl"), Reads: splitNames("paths"), Writes: splitNames("path"),
			ReadActions: splitNames("doctor status profiles tabs snapshot screenshot text console requests errors open navigate"),
			Changes:     splitNames("fn request"),
		},

		"message":            {Needs: listCapabilities(SendMessages), Reads: splitNames("media path filePath")},
		"conversations_send": {Needs: listCapabilities(SendMessages)},
		"conversations_turn": {Needs: listCapabilities(SendMessages)},
		"sessions_send":      {Needs: listCapabilities(SendMessages)},
		"tts":                {Needs: listCapabilities(SendMessages)},
		"sessions_spawn":     {Needs: listCapabilities(SpawnAgents)},
		"automations":        automations,
		"cron":               automations,

		"session_status":         {Changes: splitNames("model")},
		"sessions_yield":         {},
		"sessions_list":          {},
		"sessions_history":       {},
		"sessions_search":        {},
		"conversations_list":     {},
		"agents_list":            {},
		"agents_wait":            {Polls: true},
		"get_goal":               {},
		"progress_card":          {},
		"ask_user":               {},
		"github_identity_status": {},
		"subagents":              describeReadActions("action", "list"),
		"theme":                  describeReadActions("action", "list get"),
		"dashboard":              describeReadActions("action", "read"),
		"skill_workshop":         describeReadActions("action", "list read inspect history"),
		"tool_search":            {},
		"tool_describe":          {},
		"tool_call":              {Wraps: &Wrapper{Tool: "id", Args: "args"}},

		"secrets": {Needs: listCapabilities(Secrets)},
		"plugins": {
			Needs: listCapabilities(RunPrograms), Manages: splitNames("disable uninstall remove install update"),
			ReadActions: splitNames("list inspect"),
		},
		"openclaw": {Needs: listCapabilities(RunPrograms), Manages: splitNames("*"), Code: splitNames("message")},
		"gateway": {
			Needs:       listCapabilities(RunPrograms),
			Configures:  splitNames("config.apply config.patch config.set config.unset"),
			ReadActions: splitNames("config.get config.schema.lookup"),
		},
	}
}

// addClaudeCodeTools adds the tools of Claude Code 2.1. Its Read, Write and
// Edit share their descriptions with OpenClaw's.
func addClaudeCodeTools(tools map[string]Tool) {
	// The hook adds the shell's working directory as "cwd".
	tools["bash"] = Tool{
		Needs:    listCapabilities(RunPrograms),
		Commands: splitNames("command"),
		Workdir:  splitNames("cwd workdir"),
		Env:      splitNames("env"),
	}
	monitor := tools["bash"]
	monitor.URLs = splitNames("url") // in "ws"
	tools["monitor"] = monitor
	tools["powershell"] = Tool{
		Needs:    listCapabilities(RunPrograms),
		Commands: splitNames("command"),
		Workdir:  splitNames("cwd"),
		Shell:    windowsShell,
	}
	tools["multiedit"] = tools["edit"]
	tools["notebookedit"] = Tool{
		Needs:   listCapabilities(WriteFiles),
		Writes:  splitNames("notebook_path"),
		Content: splitNames("new_source"),
	}
	tools["notebookread"] = Tool{Needs: listCapabilities(ReadFiles), Reads: splitNames("notebook_path")}
	tools["glob"] = Tool{Needs: listCapabilities(ReadFiles), Lists: splitNames("pattern"), Workdir: splitNames("path")}
	tools["grep"] = Tool{Needs: listCapabilities(ReadFiles), Reads: splitNames("path")}
	tools["webfetch"] = tools["web_fetch"]
	tools["websearch"] = tools["web_search"]
	tools["agent"] = Tool{Needs: listCapabilities(SpawnAgents)}
	tools["task"] = tools["agent"]
	tools["bashoutput"] = Tool{Polls: true}
	tools["taskoutput"] = tools["bashoutput"]
	tools["sleep"] = tools["bashoutput"]
	tools["lsp"] = Tool{Needs: listCapabilities(ReadFiles), Reads: splitNames("filePath")}
	tools["readmcpresourcetool"] = Tool{Reads: splitNames("uri"), isPartial: true}
	tools["readmcpresourcedirtool"] = tools["readmcpresourcetool"]
	tools["remotetrigger"] = describeReadActions("action", "list get list_runs get_run_log")
	tools["artifact"] = describeReadActions("action", "list read list_types status list_assets")
	tools["projects"] = describeReadActions("method", "project_info project_read project_search project_memory_list project_memory_read")
	for _, name := range splitNames(`toolsearch todowrite taskcreate taskget tasklist taskupdate enterplanmode exitplanmode
		askuserquestion structuredoutput reportfindings readnotifications cronlist listagents listmcpresourcestool`) {
		tools[name] = Tool{}
	}
}

// Default descriptions for undescribed tools, such as those of an MCP server.
var (
	pathArguments = splitNames(`path paths file files file_path filepath file_name filename target_file
		relative_path notebook_path dir directory folder source src source_path from_path old_path`)
	outputArguments = splitNames(`destination dest destination_path dest_path target_path to_path new_path new_name
		output output_path output_file outpath out_path save_path`)

	unknownReader = Tool{
		Reads: pathArguments, Writes: outputArguments,
		Commands: splitNames("command cmd"), URLs: splitNames("url urls uri"), Workdir: splitNames("workdir cwd"),
	}
	unknownWriter = Tool{
		Removes: pathArguments, Writes: outputArguments,
		Content: splitNames("content contents text data body newText new_text new_string new_str file_text"),
		Patches: splitNames("patch diff"), Commands: splitNames("command commands cmd"), Code: splitNames("code script"),
		URLs: splitNames("url urls uri"), Workdir: splitNames("workdir cwd"),
	}
	// unknownEditor is a writer that cannot remove a directory.
	unknownEditor = func() Tool {
		t := unknownWriter
		t.Writes, t.Removes = slices.Concat(t.Removes, t.Writes), nil
		return t
	}()

	readingVerbs = splitNames(`read get list ls search find grep glob view cat show stat info tree
		fetch describe diff blame copy upload attach send`)
	removingVerbs = splitNames("delete remove rm rmdir move mv rename trash unlink")
	writingVerbs  = splitNames("write edit replace update create save append put set insert patch apply run exec execute")
)

// inferTool returns a default description for an undescribed tool, chosen by the
// verbs in name. Without a reading verb, the tool is assumed to write.
func inferTool(name string) *Tool {
	if i := strings.LastIndex(name, "__"); i >= 0 {
		name = name[i+2:]
	}
	tool, writes := &unknownEditor, false
	for word := range strings.FieldsFuncSeq(convertToSnakeCase(name), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch {
		case containsIgnoringCase(removingVerbs, word):
			return &unknownWriter
		case containsIgnoringCase(writingVerbs, word):
			tool, writes = &unknownEditor, true
		case containsIgnoringCase(readingVerbs, word) && !writes:
			tool = &unknownReader
		}
	}
	return tool
}

// convertToSnakeCase converts readFile to read_file.
func convertToSnakeCase(name string) string {
	if strings.ToLower(name) == name {
		return name
	}
	var b strings.Builder
	for i, r := range name {
		if i > 0 && 'A' <= r && r <= 'Z' && 'a' <= name[i-1] && name[i-1] <= 'z' {
			b.WriteByte('_')
		}
		b.WriteRune(r)
	}
	return strings.ToLower(b.String())
}

// containsIgnoringCase reports whether list contains s, ignoring case.
func containsIgnoringCase(list []string, s string) bool {
	for _, item := range list {
		if len(item) == len(s) && strings.EqualFold(item, s) {
			return true
		}
	}
	return false
}
