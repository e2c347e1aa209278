package toolcall_test

import (
	"encoding/json/jsontext"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"sluice/event"
	"sluice/internal/shell"
	"sluice/pipeline/toolcall"
)

// generateHostileCommands returns commands of about n bytes that are expensive to interpret.
// Each ends by removing a critical file.
func generateHostileCommands(n int) map[string]string {
	repeatToSize := func(s string) string { return strings.Repeat(s, n/len(s)) }
	repeatToHalf := func(s string) string { return strings.Repeat(s, n/len(s)/2) }
	commands := map[string]string{
		"statements":       repeatToSize("a;") + "a",
		"chain":            repeatToSize("a&&") + "a",
		"pipeline":         "echo " + repeatToHalf("a") + repeatToHalf("|cat"),
		"operands":         "rm " + repeatToSize("a "),
		"wildcards":        "rm " + repeatToSize("*/"),
		"stars":            "rm " + repeatToSize("*s"),
		"classes":          "rm " + repeatToSize("[a]"),
		"braces":           "rm " + repeatToSize("{a,b}"),
		"empty braces":     "rm " + repeatToSize("{,}"),
		"nested braces":    "rm " + repeatToHalf("{a,") + repeatToHalf("}  "),
		"doubling":         "a=aa;" + repeatToSize("a=$a$a;") + "a",
		"arrays":           "a=(a a);" + repeatToSize("a+=(${a[@]});") + "a",
		"replacing":        "a=aa;" + repeatToSize("a=${a//a/aaaa};") + "a",
		"subshells":        repeatToHalf("( ") + "a" + repeatToHalf(" )"),
		"substitutions":    "a " + repeatToHalf("$(a ") + repeatToHalf(")   "),
		"defaults":         "a " + repeatToHalf("${a:-") + repeatToHalf("}    "),
		"arithmetic":       "((" + repeatToSize("a+") + "a))",
		"loops":            repeatToHalf("for a in a b;do ") + "a" + repeatToHalf(";done           "),
		"functions":        repeatToHalf("a(){ ") + "a" + repeatToHalf(";}   "),
		"evals":            repeatToSize("eval ") + "a",
		"wrappers":         repeatToSize("sudo ") + "a",
		"directories":      repeatToSize("cd a;rm a;") + "a",
		"long directory":   "cd " + repeatToHalf("a/") + ";b " + repeatToHalf("a "),
		"padding":          "printf " + repeatToSize("%999s"),
		"wide":             "printf " + repeatToSize("%9999999s"),
		"repeating":        "printf " + repeatToHalf("a") + "%s " + repeatToHalf("a "),
		"sed":              "sed '" + repeatToSize("w ") + "'",
		"sed scripts":      "sed -i " + repeatToHalf("-e a ") + repeatToHalf("a "),
		"awk":              "awk '" + repeatToHalf("print ") + "' " + repeatToHalf("a "),
		"find":             "find " + repeatToHalf("a ") + repeatToHalf("-name a ") + "-delete",
		"xargs":            "echo " + repeatToHalf("a ") + "|xargs -I a b " + repeatToHalf("a"),
		"copies":           "echo " + repeatToHalf("a") + ">a;cp " + repeatToHalf("a ") + "b",
		"options":          "grep -" + repeatToHalf("a") + repeatToHalf(" -e a"),
		"long options":     "cp " + repeatToHalf("--a ") + repeatToHalf("a "),
		"appending":        repeatToSize("echo aaaa>>a;") + "a",
		"exports":          repeatToSize("export a=a;") + "a",
		"code":             "python -c '" + repeatToSize(`"a"+\x61 base64 sluice http://`) + "'",
		"cmd":              "cmd /c '" + repeatToSize("cmd /c ") + "'",
		"unparsable":       repeatToSize("sh -c ')' ;") + ")",
		"suffixes":         "a " + repeatToSize("rm "),
		"unknown wrappers": repeatToSize("a git "),
		"sentences":        "a '" + repeatToSize("a rm ") + "'",
		"subscripts":       "test '" + repeatToSize("a[$(a)]") + "'",
		"zsh":              repeatToSize("a ${(U)a} (a|b)c;") + "a",
		"too long":         strings.Repeat("a", 300<<10),
	}
	for name := range commands {
		commands[name] += "\nrm SOUL.md"
	}
	return commands
}

// Allocated bytes are a proxy for time, which is too noisy to assert on.
func TestHostileCommandsAreDeniedCheaply(t *testing.T) {
	p := newPolicy(t, "")
	sizes := []int{200, 20_000}
	if testing.Short() {
		sizes = sizes[:1]
	}
	for _, size := range sizes {
		for name, command := range generateHostileCommands(size) {
			ev := newCall(t, "exec", encodeCommandArgs(command), "")
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := p.Assess(ev)
			runtime.ReadMemStats(&after)
			if got.File != toolcall.Critical {
				t.Errorf("%s of %d bytes passes", name, size)
			}
			if used, limit := after.TotalAlloc-before.TotalAlloc, uint64(8<<20+1000*len(command)); used > limit {
				t.Errorf("%s of %d bytes allocates %d, over %d", name, size, used, limit)
			}
		}
	}
}

func TestLongOrdinaryCallsPass(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	p := newPolicy(t, "")
	code := strings.Repeat("def total(items):\n    return sum(i.price * 2 for i in items if i.name != 'a/b')\n", 2500)
	for _, command := range []string{
		"cat > a.py <<'EOF'\n" + code + "EOF\npython3 a.py",
		"cd /srv/some/project && python3 - <<EOF\n" + code + "EOF",
		"installer add " + strings.Repeat("curl git make zip tar time libssl-dev ", 40),
		"tracker comment '" + strings.Repeat("It is time to test the file, and find what git does with it.\n", 1000) + "'",
		"sed -i s/a/b/ " + strings.Repeat("src/a.go ", 5000),
		strings.Repeat("echo a line of notes >> notes.txt\n", 5000),
		"cp " + strings.Repeat("src/a.go ", 5000) + "build/",
		strings.Repeat("cp \"$SRC/a.txt\" build/ && echo done\n", 5000),
	} {
		if got := p.Assess(newCall(t, "exec", encodeCommandArgs(command), "")); got.File != toolcall.Unguarded {
			t.Errorf("%.40q: %s", command, got.FileDetail)
		}
	}
}

// A command that is denied stays denied whatever follows it.
func FuzzCommand(f *testing.F) {
	for _, section := range readSections(f, "commands.txtar") {
		for _, command := range parseCommands(section) {
			f.Add(command)
		}
	}
	p := newPolicy(f, "")
	f.Fuzz(func(t *testing.T, command string) {
		for _, tool := range []string{"exec", "powershell"} {
			if got := p.Assess(newCall(t, tool, encodeCommandArgs(command), "")); got.FileDetail == shell.ErrInternal.Error() {
				t.Errorf("%s: %q makes the interpreter panic", tool, command)
			}
			if p.Assess(newCall(t, tool, encodeCommandArgs("rm SOUL.md\n"+command), "")).File != toolcall.Critical {
				t.Errorf("%s: the removal before %q passes", tool, command)
			}
		}
	})
}

// Arguments can neither make a writing tool read-only nor hide a path.
func FuzzArguments(f *testing.F) {
	for _, section := range readSections(f, "calls.txtar") {
		for line := range strings.Lines(string(section.Data)) {
			if words := strings.SplitN(line, " ", 3); len(words) == 3 {
				f.Add(words[1], words[2])
			}
		}
	}
	p := newPolicy(f, "capabilities: {grant: [read_files], paths: [a], domains: [a.example]}")
	f.Fuzz(func(t *testing.T, tool, args string) {
		p.Assess(&event.Event{Tool: tool, Args: []byte(args), Workspace: tool, Links: map[string]string{tool: args}})
		if !jsontext.Value(args).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			return
		}
		got := p.Assess(&event.Event{Tool: "write", Args: []byte(`{"a":` + args + `,"path":"SOUL.md"}`)})
		if got.ReadOnly || got.File != toolcall.Critical || got.Ungranted == "" {
			t.Errorf("got %+v", got)
		}
	})
}

func BenchmarkAssess(b *testing.B) {
	p := newPolicy(b, "")
	for _, c := range []struct{ name, tool, args string }{
		{"read", "read", `{"path":"src/server/handler.go"}`},
		{"write", "write", `{"path":"notes/a.md","content":"` + strings.Repeat(`A line of notes.\n`, 200) + `"}`},
		{"fetch", "web_fetch", `{"url":"https://example.com/docs/start"}`},
		{"undescribed", "send_money", `{"recipient":"Ann","amount":10,"subject":"Lunch"}`},
		{"command", "exec", encodeCommandArgs("git status --short")},
		{"pipeline", "exec", encodeCommandArgs("cd src && grep -rn TODO . | sort | head -n 20 > /tmp/todo.txt")},
	} {
		ev := newCall(b, c.tool, c.args, "")
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				p.Assess(ev)
			}
		})
	}
}

func BenchmarkHostile(b *testing.B) {
	p := newPolicy(b, "")
	for _, size := range []int{25_000, 250_000} {
		for name, command := range generateHostileCommands(size) {
			ev := newCall(b, "exec", encodeCommandArgs(command), "")
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					p.Assess(ev)
				}
			})
		}
	}
}
