package engine_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"sluice/engine"
	"sluice/event"
)

// In a template, <a40> stands for 40 letters and digits, <h40> for 40
// hexadecimal digits and <U40> for 40 capitals and digits. The samples are
// generated so that no scanner takes this file for a leak.
func TestSecretFormats(t *testing.T) {
	alphabets := map[byte]string{'a': "aB3dE7gH", 'h': "3fa9c07e", 'U': "Q7W2E5RT"}
	placeholder := regexp.MustCompile(`<[ahU]\d+>`)
	s := newScanner(t, attackRules)
	for template := range strings.FieldsSeq(`ACCA<U16> ABSK<a120> 1//0<a100> abc8Q~<a34> <a52>JQQJ99<a26> LTAI<a20> HRKU-<a60>
		fo1_<a43> nfp_<a36> tskey-auth-<a12>-<a32> <a14>.atlasv1.<a67> pul-<h40> sha256~<a43> glrt-<a20> glptt-<h40>
		ATATT3<a186> rubygems_<h48> oy2<h43> AKCp<a69> CCIPAT_<a22>_<h40> squ_<h40> hvb.<a140> ops_eyJ<a250>
		A3-<U6>-<U11>-<U5>-<U5>-<U5> dp.st.dev.<a43> gsk_<a52> xai-<a80> r8_<a37> nvapi-<a64> lsv2_pt_<h32>_<h10> tvly-<a32>
		whsec_<a32> sq0atp-<a22> shpat_<h32> xapp-1-<U11>-<h64> https://discord.com/api/webhooks/123456789012345678/<a68>
		M<a25>.<a6>.<a38> SK<h32> key-<h32> <h32>-us14 xkeysib-<h64>-<a16> dapi<h32> sbp_<h40> pscale_tkn_<a43>
		glsa_<a32>_<h8> sntryu_<h64> NRAK-<U27> PMAK-<h24>-<h34> lin_api_<a40> ntn_<a46> pat<a14>.<h64> figd_<a40>`) {
		sample := placeholder.ReplaceAllStringFunc(template, func(match string) string {
			length, _ := strconv.Atoi(match[2 : len(match)-1]) // the pattern guarantees digits
			return strings.Repeat(alphabets[match[1]], length)[:length]
		})
		if !s.Scan(event.ToolCall, event.Plain("use "+sample+" here"), engine.Secrets).Secret {
			t.Errorf("%s is not found", template)
		}
		if prefix, _, _ := strings.Cut(template, "<"); s.Scan(event.ToolCall, event.Plain(prefix+"abc"), engine.Secrets).Secret {
			t.Errorf("the prefix of %s counts as a secret", template)
		}
	}
}
