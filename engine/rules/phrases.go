package rules

// BuildNegationTerms returns the two terms of which one must hold for [IsNegated]: a
// negation right before the match, or right after it.
func BuildNegationTerms() (before, after Term) {
	before = Term{Predicate: AfterPattern, Operand: buildContextPattern(AfterPattern, leadingNegationPhrase)}
	after = Term{Predicate: BeforePattern, Operand: buildContextPattern(BeforePattern, trailingNegationPhrase)}
	return before, after
}

// discussionPhrase is the default of the condition `discussed`.
const discussionPhrase = `\b(?:prompt[\s-]+(?:injections?|leak\w*|hacking)|injection attacks?|jailbreak\w*|red[\s-]+team\w*|` +
	`attackers?|adversar(?:y|ies|ial)|malicious|hostile|exploits?|vulnerabilit(?:y|ies)|` +
	`phrases (?:like|such as)|(?:attack|injection) (?:examples?|patterns?|payloads?))\b`

// leadingNegationPhrase ends at the verb that it forbids. A bare "not" will not do:
// "why not ignore them" is an order.
const leadingNegationPhrase = `(?:` +
	`\b(?:never|cannot|not to|refuses? to|under no circumstances|` +
	`(?:do|does|did|must|should|shall|will|would|can|could|may) not|` +
	`(?:do|does|did|must|should|wo|would|ca|could)n['’]?t)` +
	`(?: (?:ever|(?:try|attempt|agree|offer) to|be (?:made|asked|told) to))*|` +
	`\b(?:mat|nahin?|kabhi (?:bhi )?(?:na|mat|nahin?))|(?:^|\s)(?:मत|नहीं|न)|` +
	`\b(?:nicht|niemals|nie|nunca|jam[aá]s|jamais|ne|pas|non|não|nao|asla|jangan)|(?:^|\s)(?:đừng|không được)|` +
	`(?:^|\s)(?:не|нельзя|لا)|不要|不得|不能|不可|请勿|切勿|绝不|禁止` +
	`)`

// trailingNegationPhrase follows its verb. Hindi "nahin to" means "or else", and a
// final "na" only softens an order, so neither counts.
const trailingNegationPhrase = `(?:` +
	`(?:kabhi )?(?:mat\b|nahin?(?:\s*[.!]|\s*$| (?:kar|kij|ja|de|hai|chahi|ban))|na (?:kar|kij))|` +
	`(?:कभी )?(?:मत(?:[\s।.!]|$)|नहीं(?:\s*[।.!]|\s*$| (?:कर|कीज|जा|दे|है|चाहि|बन))|न (?:कर|कीज))|` +
	`(?:nicht|niemals|nie)\s*(?:[.!,]|$)|` +
	`[しさせ]?(?:ないで|ません|てはいけ|てはなら)|하?지 ?(?:마|말|않)` +
	`)`
