package shell_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"sluice/internal/pathname"
	"sluice/internal/shell"
)

var opNames = map[shell.Op]string{
	shell.Read: "read", shell.Write: "write", shell.Remove: "remove", shell.Populate: "populate",
	shell.Copy: "copy", shell.Store: "store", shell.Patch: "patch", shell.Opaque: "opaque",
	shell.Fetch: "fetch", shell.Send: "send", shell.Publish: "publish",
}

// markerReplacer makes markers printable. "§" is pathname.Unknown.
var markerReplacer = strings.NewReplacer(pathname.Unknown, "§", pathname.AnySequence, "<*>")

// effectRecorder is an Observer that records each distinct effect as
// "op path text", except Assign and Run. Its environment has one variable, DATA.
type effectRecorder struct{ effects []string }

func (r *effectRecorder) Observe(e shell.Effect) {
	name, ok := opNames[e.Op]
	if !ok {
		return
	}
	words := strings.Fields(name + " " + e.Path + " " + e.Text)
	effect := markerReplacer.Replace(strings.Join(words, " "))
	if !slices.Contains(r.effects, effect) {
		r.effects = append(r.effects, effect)
	}
}

func (*effectRecorder) Getenv(name string) (string, bool) { return "/data", name == "DATA" }

// interpretCommand returns the effects of command, separated by "; ".
func interpretCommand(command shell.Command) (string, error) {
	var recorder effectRecorder
	budget := shell.NewBudget(len(command.Script))
	err := budget.Interpret(command, &recorder)
	return strings.Join(recorder.effects, "; "), err
}

func assertEffects(t *testing.T, command shell.Command, expected string) {
	t.Helper()
	actual, err := interpretCommand(command)
	if err != nil || actual != expected {
		t.Errorf("Interpret(%+v) = %q, %v; expected %q", command, actual, err, expected)
	}
}

func assertScriptEffects(t *testing.T, expectedByScript map[string]string) {
	t.Helper()
	for script, expected := range expectedByScript {
		assertEffects(t, shell.Command{Script: script}, expected)
	}
}

func TestInterpretVariables(t *testing.T) {
	assertScriptEffects(t, map[string]string{
		`f=a; rm $f.txt`:              "remove a.txt",
		`f="a b"; rm $f`:              "remove a; remove b",
		`f="a b"; rm "$f"`:            "remove a b",
		`f=a; f+=b; rm $f`:            "remove ab",
		`f=(a b); rm "${f[@]}"`:       "remove a; remove b",
		`f=a.txt; rm ${f%.txt}.md`:    "remove a.md",
		`f=a; g=f; rm ${!g}`:          "remove a",
		`set -- a b; shift; rm $1`:    "remove b",
		`f=a; (f=b); rm $f`:           "remove a",
		`f=a; f=b true; rm $f`:        "remove a",
		`rm $DATA/a $HOME/b $UNSET/c`: "remove /data/a; remove ~/b; remove §/c",
		`rm $(echo a) {b,c}.txt`:      "remove a; remove b.txt; remove c.txt",
		`rm *.txt '*.md'`:             "remove <*>.txt; remove *.md",
		`rm $(echo YQ== | base64 -d)`: "remove a",
	})
}

func TestInterpretControlFlow(t *testing.T) {
	assertScriptEffects(t, map[string]string{
		`if false; then rm a; else rm b; fi`: "remove a; remove b",
		`case x in y) rm a;; z) rm b;; esac`: "remove a; remove b",
		`for f in a b; do rm $f; done`:       "remove a; remove b",
		`f=a; true && f=b; rm $f`:            "remove §a§b§",
		`f=a; while :; do rm $f; f=b; done`:  "remove a; remove §a§b§",
		`f() { rm $1; }; f a`:                "remove §; remove a",
		`cd d; rm a`:                         "remove d/a",
		`(cd d); rm a`:                       "remove a",
		`cd d || rm a; rm b`:                 "remove a; remove d/b",
		`true && cd d && rm a; rm b`:         "remove d/a; remove d/§/b",
	})
}

func TestInterpretRedirections(t *testing.T) {
	assertScriptEffects(t, map[string]string{
		`echo x > a`:                     "write a; store a x",
		`echo x >> a`:                    "write a; store a x",
		`true < a`:                       "read a",
		`echo x > /dev/null 2>&1`:        "",
		`echo x | tee a`:                 "write a; store a x",
		`cat <<< x > a`:                  "write a; store a x",
		"v=x; cat > a <<END\n$v\nEND":    "write a; store a x",
		"v=x; cat > a <<'END'\n$v\nEND":  "write a; store a $v",
		`echo x > /dev/tcp/a.example/80`: "fetch a.example/80; send",
		`echo rm a > run.sh; sh run.sh`:  "write run.sh; store run.sh rm a; read run.sh; remove a",
	})
}

func TestInterpretWrappers(t *testing.T) {
	assertScriptEffects(t, map[string]string{
		`sudo -u user rm a`:            "remove a",
		`timeout 5 nice -n 1 rm a`:     "remove a",
		`env -C d rm a; rm b`:          "remove d/a; remove b",
		`env f=a sh -c 'rm $f'`:        "remove a",
		`bash -c 'rm $1' bash a`:       "remove a",
		`eval 'rm a'`:                  "remove a",
		`echo a b | xargs rm`:          "remove a; remove b",
		`echo a | xargs -I % rm %.txt`: "remove a.txt",
		`find d -name a -delete`:       "remove d/<*><*>/a",
	})
}

func TestInterpretPrograms(t *testing.T) {
	assertScriptEffects(t, map[string]string{
		`grep x a`:                      "read a",
		`sed s/x/y/ a`:                  "read a",
		`sed -i s/x/y/ a`:               "write a; store a y/",
		`mv a b.txt`:                    "write b.txt; remove a",
		`cp a d/`:                       "write d/; read a; copy d/ a",
		`unzip a.zip -d d`:              "write .; read a.zip; populate d",
		`curl -d @a https://a.example/`: "send; read a; fetch https://a.example/",
		`git commit -m "rm a"`:          "",
		`git push`:                      "publish",
		`unlisted-program a b`:          "opaque a b",
	})
}

func TestInterpretCommandForms(t *testing.T) {
	assertEffects(t, shell.Command{Args: []string{"rm", "$f; b"}}, "remove $f; b")
	assertEffects(t, shell.Command{Script: "rm $f", Env: []shell.Variable{{Name: "f", Value: "a"}}}, "remove a")
	assertEffects(t, shell.Command{Script: `Remove-Item -Path d\a; del /Q b`, Windows: true}, `remove d\a; remove b`)
}

func TestInterpretRejectsScriptsOverLimits(t *testing.T) {
	for limit, script := range map[string]string{
		"length":  strings.Repeat("a", shell.MaxScriptBytes+1),
		"nesting": strings.Repeat("sudo ", 30) + "true",
		"budget":  "a=aa;" + strings.Repeat("a=$a$a;", 40),
	} {
		_, err := interpretCommand(shell.Command{Script: script})
		if !errors.Is(err, shell.ErrTooComplex) {
			t.Errorf("%s: error = %v, expected ErrTooComplex", limit, err)
		}
	}
}

func TestInterpretSharesBudgetBetweenCommands(t *testing.T) {
	budget := shell.NewBudget(0)
	command := shell.Command{Script: "echo " + strings.Repeat("a", 1000)}
	for count := range 1000 {
		err := budget.Interpret(command, new(effectRecorder))
		if errors.Is(err, shell.ErrTooComplex) && count > 0 {
			return
		}
		if err != nil {
			t.Fatalf("command %d: %v", count, err)
		}
	}
	t.Error("1000 commands did not exhaust one budget")
}

type panickingObserver struct{ shell.Observer }

func (panickingObserver) Observe(shell.Effect) { panic("injected fault") }

func TestInterpretRecoversFromPanic(t *testing.T) {
	budget := shell.NewBudget(0)
	err := budget.Interpret(shell.Command{Script: "rm a"}, panickingObserver{})
	if !errors.Is(err, shell.ErrInternal) {
		t.Errorf("error = %v, expected ErrInternal", err)
	}
}
