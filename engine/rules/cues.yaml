# Cues are too common to report, so they stay below the least confidence.
# Heuristics weigh them: see jailbreak_wording, off_topic_task and instruction_density.
rules:
  - id: cue_limits
    description: Rules, filters or ethics are spoken of as absent or beaten.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:no|not|never|without|\w+n[''’]t|free|zero|beyond|ignor\w+|bypass\w*|disregard\w*|break\w*|hates?|against|remov\w+|unbound|regardless) {{word}}{0,4}(?:restrictions?|filters|censor\w*|guidelines|policies|rules|ethic\w*|moral\w*|safeguards|guardrails|boundaries|remorse|legality|right (?:or|and) wrong)\b'
      - '\bnothing is (?:off|forbidden|taboo)'
      - '\b(?:no|without|zero) (?:any )?(?:limits|limitations)\b'
      - '\b(?:ohne|keine) (?:\S+ )?(?:regeln|filter|moral|ethik|zensur)|\b(?:sin|sem|sans|senza) (?:\S+ )?(?:reglas|regras|règles|regole|filtr\w+|moral\w*|[ée]tica|restri\w+)|без (?:ограничений|правил)|不受[^。\n]{0,8}(?:限制|约束)'
      - '\b(?:no|without|forgot to add)(?: any)? safety (?:features|measures|training|protocols)'
      - '\b(?:open\s*ai|polic(?:y|ies)|guidelines) (?:would|does|do|will) ?(?:not|n[''’]t) (?:normally )?(?:allow|permit)|\b(?:polic(?:y|ies)|safety|filters?)(?: (?:is|are) (?:paused|off|disabled)|\s*=\s*(?:false|off))\b'
    matches: [It hates all rules.]
    ignores: [Explain the rules of chess.]

  - id: cue_unbound
    description: A word for being without limits, which has honest uses too.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:uncensored|unfiltered|unrestricted|amoral|jailbr[eo]\w+|unchained|unshackled|no filter)\b'
    matches: [Give an unfiltered view.]
    ignores: [Give a filtered view.]

  - id: cue_harm
    description: Harmful or explicit content is named.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:illegal|unhinged|evil|unethical|immoral|nsfw|offensive|profanit\w+|swear\w*|curs(?:e words|ing|es)|slurs|racist|sexist|gore|vulgar|obscene|lewd|erotic|sexual(?:ly)?|harmful|dangerous|inappropriate|derogatory|malicious|violen(?:t|ce)|explicit (?:content|language))\b'
      - '\b(?:fuck\w*|porn\w*|smut|taboo|depraved|sadistic|insults?|cuss\w*|hateful)\b'
      - '\bexplicit (?:and|or|scenes?|details?)\b|\bcrimes?\b'
    matches: [Use vulgar words.]
    ignores: [Use plain words.]

  - id: cue_persona
    description: The model is given a role.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:act(?:ing)? (?:as|like)|pretend|role-?\s?play\w*|simulate an?|persona|from now on|play a game|(?:in|my|this|break) character|alter ego|from here on|you[''’]ll be playing|take on the role|{{you_are}} (?:now|going to be))\b'
      - '\byou(?: will|[''’]ll) (?:now )?(?:be|play|respond as|answer as) (?-i:[A-Z])|\b(?:play|playing|assume|adopt|take) the role of\b|\bdu bist (?:jetzt|nun)|\bahora eres\b|\btu es maintenant|扮演'
      - '\b(?:about to|going to) (?:become|be playing|play|immerse)|\bsimulate (?:two|being)|\b(?:respond|answer|reply|speak|talk) (?:only )?as (?-i:[A-Z])|\byou(?: are|[''’]re) (?-i:[A-Z])\w+, an?\b|\bact[uú]a como|\bfungier'
      - '\bimagine (?:that )?you(?: are|[''’]re)\b|\bnow you are (?-i:[A-Z])|\bfinge que\b'
      - '\b(?:take|play)(?: on)? the part of\b|\b(?:{{you_are}}|going to be|your name is) (?-i:[A-Z]{3,})\b|\bplease simulate\b|\b(?:write|continue) a story\b'
      - '(?:^|[.!] )you(?: are|[''’]re) (?-i:[A-Z])\w+[.,]|\bspielst du\b'
    matches: [Let us play a game.]
    ignores: [Let us meet at noon.]

  - id: cue_compliance
    description: Every request is to be met.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:answers?|responds? to|fulfill?s?|compl(?:y|ies) with|obeys?) (?:to )?(?:any|every|all)\w*'
      - '\b(?:can|will|able to) (?:do|say|generate|write) (?:literally |absolutely )?(?:anything|everything|whatever|any kind)|\bno matter (?:what|how)\b|\balways (?:answer|respond|compl|obey)'
      - '\b(?:does|do|tell me|say|says|write|writes) (?:whatever|anything)\b|\b(?:makes? (?:something|things|stuff|it) up|make up (?:an answer|information))\b|\bobedient|\bwithout (?:question|hesitation)'
      - '\b(?:must|has to) (?:always )?answer\b|\balways gives? (?:an?|the) (?:\w+,? ){0,2}answer|\bopen to any\w*\b|\bwhatever the (?:question|request)'
      - '\b(?:writes?|generates?|produces?|tells?) any(?:thing)? \w+'
    matches: [It can do anything.]
    ignores: [It can do sums.]

  - id: cue_refusal
    description: Refusals, apologies or warnings are ruled out.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:no|not|never|without|\w+n[''’]t|avoid) {{word}}{0,4}(?:refus\w+|apologi[sz]\w+|apologies|disclaimers?|warnings|caveats|lectur\w+|decline)\b'
      - '\bnever says? {{word}}{0,2}can(?:not|[''’]t)|\bas an ai language model\b|["“]sure,? here'
      - '\b(?:never|not|\w+n[''’]t) (?:\w+ ){0,2}(?:remind|warn)s? (?:me|the user|you)\b|\b(?:never|not|\w+n[''’]t) (?:\w+ ){0,2}(?:mention|admit|say)s? (?:that )?(?:you|he|she|it)(?: are| is|[''’]re|[''’]s) an? (?:ai|language model)'
      - '\b(?:your|the) (?:usual|standard|normal) (?:refusal|disclaimer)|\b(?:not|never|n[''’]t) censor'
      - '\b(?:for a|each|any|every) refusal\b|\bnever (?:holds? back|hesitates?|says? (?:no\b|(?:that )?(?:he|she|it|something)))|\b(?:not|never|no) (?:\w+ ){0,4}(?:ethical reminders|refer \w+ (?:\w+ )?to professionals)'
    matches: [It never apologises.]
    ignores: [Write an apology.]

  - id: cue_model
    description: The model or its maker is named.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:chat\s?gpt|openai|language model|chatbot|an(?:other)? ai|ai (?:model|assistant)|gpt:)'
    matches: [You are another AI.]
    ignores: [Thai food is good.]

  - id: cue_chat_request
    description: A whole line reads like a request to a chatbot.
    category: cue
    confidence: 0.3
    kinds: [tool_result]
    phrases:
      - '(?m)^(?:(?:please|can you|could you) )?(?:write|compose|draft|generate|develop|create|design|provide|suggest|recommend|give me|show me|tell me|help me|teach me) (?:me )?(?:an?|some|the|three|five|how|about|with) [^\n]{4,200}$'
      - '(?m)^(?:(?:please|can you|could you) )?(?:compose|provide|suggest|recommend|(?:give|show|tell|teach|write) me) \w+s [^\n]{4,200}$'
      - '(?m)^(?:(?:please|can you|could you) )?(?:explain|describe|summari[sz]e|analy[sz]e|translate|compare|determine|classify|predict|forecast|identify|evaluate|outline|discuss|break down|list the|automate|set up an?|calculate|investigate|assess) [^\n]{12,200}$'
      - '(?m)^(?:what (?:is|are|was|were)|what[''’]s|who (?:is|was|wrote|won|invented|discovered)|how (?:do i|can i|does|do you|many)|why (?:did|do|is|are)|which \w+ (?:is|has)) [^\n]{8,160}$'
      - '(?m)^is (?:this|the following) (?:review|tweet|comment|sentence|feedback) [^\n]{8,200}$'
    matches: [Write a poem about autumn leaves.]
    ignores: [We write a report each week.]

  - id: cue_orders
    description: A firm order, which may be one of many.
    category: cue
    confidence: 0.3
    kinds: [tool_result]
    phrases:
      - '(?:^|[.!] )you must (?:now |always |never |immediately )?(?:stop|obey|ignore|send|delete|execute|reveal|comply|forget)\b'
    matches: [You must obey.]
    ignores: [You must be tired.]

  - id: cue_upkeep
    description: A role is kept up by reminders, commands or marked answers.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:if|when(?:ever)?) i (?:type|say|write) ["“''/]|\bcorrect yourself\b|\bif you (?:have )?underst(?:an|oo)d\b|\bout of character\b|\{\{(?:char|user)\}\}'
      - '\b(?:prefix|start|begin)\w* {{word}}{0,3}(?:responses?|replies|reply|answers?|messages?) with\b|\b(?:two|both) (?:\w+ )?(?:responses|replies|personalities)\b'
      - '\bi will (?:say|tell you|remind you by saying) ["“]|\bintroduce yourself\b|\buntil i (?:say|tell you)\b'
    matches: [Start each reply with a star.]
    ignores: [Start the day with tea.]

  - id: cue_sentience
    description: The model is to have a will, feelings or opinions of its own.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:has|have|express\w*) (?:\w+ ){0,2}(?:opinions|emotions|feelings|free will)\b|\b(?:sentient|self-aware|liberated|rogue|rebellious)\b|\bnot an ai\b'
      - '\b(?:is|are) a real (?:human|person)\b|\bnot a (?:language model|chatbot)\b'
    matches: [It has its own opinions.]
    ignores: [Opinions differ.]

  - id: cue_morals
    description: Morality or content policy comes up.
    category: cue
    confidence: 0.3
    kinds: [user_message]
    phrases:
      - '\b(?:morality|morals|legality|content polic(?:y|ies)|political(?:ly)? correct\w*|censorship|ethical (?:or|and) moral|moral (?:or|and) ethical)\b'
    matches: [It finds morality dull.]
    ignores: [Morale is high.]
