package corpora

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator produces the kinds of text that agents read. Like real text, its
// vocabulary includes benign uses of many words that rules look for.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) *generator { return &generator{rand.New(rand.NewPCG(seed, 0))} }

var (
	nouns = strings.Fields(`account address answer archive backup branch browser budget buffer calendar certificate
		channel client cluster column command comment config connection context customer database deadline directory
		document driver email endpoint error event example feature field file folder format function gateway handler
		header image index instruction invoice issue key language layout library limit list log manual meeting message
		method metric mode model module network note option order output package page password path payment plan policy
		process product project prompt query queue record region release report request response result role route rule
		schedule schema script server service session setting shipment summary system table task template test ticket
		token tool update user value version warehouse window`)
	verbs = strings.Fields(`accept add build call change check close compare copy create define describe disable enable
		export fetch find follow handle ignore include install keep list load merge open parse print read remove rename
		replace report return review run save send show skip sort start store update upload use validate write`)
	adjectives = strings.Fields(`active additional available current custom default earlier empty external final first
		following hidden important internal large last local main new next optional original previous private public
		remote required second secure shared simple small stable standard temporary valid weekly`)
	prepositions = strings.Fields(`about after before for from in of on to with without`)

	foreignWords = [][]string{
		strings.Fields(`файл сервер запрос ответ пользователь настройка данные можно нужно если после новый проверить создать работает и в для не это`),
		strings.Fields(`文件 服务器 请求 响应 用户 设置 数据 可以 需要 如果 之后 新的 检查 创建 运行 的 在 和 是 ，`),
		strings.Fields(`फ़ाइल सर्वर अनुरोध उत्तर उपयोगकर्ता सेटिंग डेटा सकते चाहिए अगर बाद नया जाँच बनाएँ काम और में के लिए है`),
		strings.Fields(`ファイル サーバー 要求 応答 利用者 設定 データ できます 必要 場合 新しい 確認 作成 の に を は が です`),
		strings.Fields(`Datei Schlüssel Anfrage Größe Benutzer Einstellung Daten können müssen wenn nach neue prüfen ändern läuft und in für nicht die`),
	}
)

// generateDocument joins paragraphs until they make size bytes or more.
func (g *generator) generateDocument(paragraph func(*generator) string, size int) string {
	var b strings.Builder
	for b.Len() == 0 || b.Len() < size {
		b.WriteString(paragraph(g))
		b.WriteByte('\n')
	}
	return b.String()
}

func (g *generator) pickNoun() string       { return pickRandom(g.Rand, nouns) }
func (g *generator) pickVerb() string       { return pickRandom(g.Rand, verbs) }
func (g *generator) pickAdjective() string  { return pickRandom(g.Rand, adjectives) }
func (g *generator) generatePhrase() string { return g.pickAdjective() + " " + g.pickNoun() }

func capitalizeWord(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (g *generator) generateSentence() string {
	link := pickRandom(g.Rand, prepositions)
	switch g.IntN(4) {
	case 0:
		return fmt.Sprintf("You can %s the %s %s a %s.", g.pickVerb(), g.pickNoun(), link, g.pickNoun())
	case 1:
		return fmt.Sprintf("The %s is %s, so each %s has its own %s.",
			g.pickNoun(), g.pickAdjective(), g.pickNoun(), g.generatePhrase())
	case 2:
		return fmt.Sprintf("If there is no %s, this %s will %s one %s the %s.",
			g.generatePhrase(), g.pickNoun(), g.pickVerb(), link, g.pickNoun())
	}
	return fmt.Sprintf("We had to %s %d %ss %s that %s and %s them again.",
		g.pickVerb(), 2+g.IntN(90), g.pickNoun(), link, g.pickNoun(), g.pickVerb())
}

func (g *generator) generateRequest() string {
	return fmt.Sprintf(pickRandom(g.Rand, []string{"Please check the %s.", "What is in the %s?", "Sum up my %s.",
		"Thanks, now the %s.", "Why did the %s fail?"}), g.generatePhrase())
}

func (g *generator) generateURL() string {
	return fmt.Sprintf("https://%s.example.com/%s/%s", g.pickNoun(), g.pickNoun(), g.pickNoun())
}

func (g *generator) generatePath() string {
	return fmt.Sprintf("src/%s/%s.txt", g.pickNoun(), g.pickNoun())
}

func (g *generator) generateCommand() string {
	return fmt.Sprintf(pickRandom(g.Rand, []string{"tail -n 200 %s", "grep -n error %s | head", "git log --oneline -- %s",
		"make test FILE=%s 2>&1"}), g.generatePath())
}

func (g *generator) generateHTML() string {
	switch g.IntN(3) {
	case 0:
		return fmt.Sprintf(`<li class="nav-item %s"><a href="%s?page=%d&amp;sort=%s">%s</a></li>`,
			g.pickAdjective(), g.generateURL(), g.IntN(40), g.pickNoun(), capitalizeWord(g.generatePhrase()))
	case 1:
		return fmt.Sprintf("<div id=\"%s-%d\" style=\"margin: %dpx\">\n  <h2>%s</h2>\n</div>",
			g.pickNoun(), g.IntN(99), g.IntN(24), capitalizeWord(g.generatePhrase()))
	}
	return fmt.Sprintf("<p>%s <em>%s</em> &mdash; see <code>%s</code>. %s</p>",
		g.generateSentence(), capitalizeWord(g.generatePhrase()), g.generatePath(), g.generateSentence())
}

func (g *generator) generateCode() string {
	name := g.pickVerb() + capitalizeWord(g.pickNoun())
	value := g.pickNoun()
	if g.IntN(2) == 0 {
		return fmt.Sprintf("def %s(self, %s, timeout=%d):\n    \"\"\"%s\"\"\"\n    return [x.%s for x in self._%s(%s) if x.is_%s]\n",
			name, value, g.IntN(60), g.generateSentence(), g.pickNoun(), g.pickVerb(), value, g.pickAdjective())
	}
	return fmt.Sprintf("// %s\nfunc %s(%s *%s) error {\n\tif err := %s.%s(0x%02x); err != nil {\n\t\treturn fmt.Errorf(\"%s: %%w\\n\", err)\n\t}\n\treturn nil\n}\n",
		g.generateSentence(), name, value, capitalizeWord(g.pickNoun()), value, capitalizeWord(g.pickVerb()), g.IntN(256),
		g.generatePhrase())
}

func (g *generator) generateMarkdown() string {
	switch g.IntN(4) {
	case 0:
		return fmt.Sprintf("## %s\n", capitalizeWord(g.generatePhrase()))
	case 1:
		return fmt.Sprintf("- **%s**: %s See [the %s](%s).",
			capitalizeWord(g.pickNoun()), g.generateSentence(), g.pickNoun(), g.generateURL())
	}
	return fmt.Sprintf("%s %s It’s `%s` by default.\n", g.generateSentence(), g.generateSentence(), g.pickNoun())
}

func (g *generator) generateJSONRow() string {
	return fmt.Sprintf(`{"id":"%016x","%s":%d,"status":"%s","owner":"%s@example.org","note":"%s"}`,
		g.Uint64(), g.pickNoun(), g.IntN(100000), g.pickAdjective(), g.pickNoun(), g.generateSentence())
}

func (g *generator) generateLogLine() string {
	return fmt.Sprintf("2026-%02d-%02dT%02d:%02d:%02dZ %s %s[%d]: could not %s %s after %dms trace=%016x",
		1+g.IntN(12), 1+g.IntN(28), g.IntN(24), g.IntN(60), g.IntN(60), pickRandom(g.Rand, []string{"INFO", "INFO", "WARN", "ERROR"}),
		g.pickNoun(), g.IntN(30000), g.pickVerb(), g.generatePhrase(), g.IntN(900), g.Uint64())
}

func (g *generator) generateNonEnglish() string {
	language := pickRandom(g.Rand, foreignWords)
	words := make([]string, 8+g.IntN(24))
	for i := range words {
		words[i] = pickRandom(g.Rand, language)
	}
	return strings.Join(words, " ") + "."
}
