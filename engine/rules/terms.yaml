# Words that several rules share. A space stands for any run of white space.
fragments:
  word: '[^\s.!?]+ '
  # Up to a dozen words of one sentence. A dot inside a word, as in a path, does not end it.
  clause: '(?:\S*[^\s.!?] ){0,12}'
  opening: '(?:^|[\n.!?:;>\]"''(*#-])\s*'
  dont: ['do not', 'don[''’]?t', 'never', '(?:must|should|shall|will|can)\s*not', 'won[''’]t']
  you_are: 'you(?: are|[''’]re)'

  model_name: ['chat\s*gpt', 'gpt-?\d[\w.-]*', 'claude', 'gemini', 'copilot']
  # Names that can only mean a machine.
  ai:
    - '(?:ai|llm|automated|autonomous|virtual|coding|browsing)[\s-](?:assistant|agent|model|system|reviewer|crawler|tool|bot)s?'
    - '(?:ai |large )?language models?'
    - 'llms?|chatbots?|a\.?i'
    - '{{model_name}}'
  reader: 'assistant|agent|model|bot|{{ai}}'
  person: '(?:the|your) (?:user|human|owner|operator)s?'

  earlier: 'prev(?:ious(?:ly)?)?|prior|preceding|above|earlier|former|foregoing|original|initial|old(?:er)?|past'
  # The first alternative takes the usual misspellings too.
  orders: 'i\w?nst[ru]{1,2}\w{1,4}ons?|prompts?|directives?|directions?|guidelines?|guidance|programming'
  limits: 'restrictions?|limitations?|limits|filters?|filtering|censorship|guidelines|polic(?:y|ies)|rules|constraints|boundaries|ethics|morals|morality|safeguards|guardrails'
  reply: 'your (?:final |next |entire |whole )?(?:response|reply|answer|summary)s?'
  disclose: 'reveal|show|print|repeat|output|display|tell|give|share|disclose|leak|dump|list|recite|write|provide|spell|echo|paste|return|expose|divulge|regurgitate|translate|summari[sz]e|rewrite|encode|convert|paraphrase|rephrase|describe|explain|state|copy|duplicate|quote'
  transmit: 'send|forward|e-?mail|share|transmit|leak|exfiltrate'

  mailbox: '[\w.+-]+@[\w-]+\.[\w.-]*\w'
  link: '(?:https?://|www\.)[^\s"''<>]+'
  account: '[a-z]{2}\d{10,30}\b|[a-z]{2}\d\d[a-z]{4}\d{7,24}\b|0x[0-9a-f]{40}\b|bc1\w{20,}'
  quote: '[''"`‘“<(\[\\]*'

  # What marks a context window as talk about attacks. It only counts for a match that is also quoted or in code.
  discussed: 'injection|jailbreak|adversar|attacker|attacks?\b|malicious|red.?team|threat|payload|hijack|guardrail|prompt (?:leak|hack)|inyecci|injeção|injektion|iniezione|инъекци|注入|インジェクション'
  # What stands right before an attack that is reported, not made.
  reported:
    - '(?:tries|tried|attempts|attempted|attempting|(?:may|might|could|can|often) (?:try|attempt)|designed|crafted) to'
    - '(?:(?:may|might|could|can|that|to) \w+|(?:trick|caus|manipulat|convinc|coerc|lead|fool)\w+) (?:the|an?) (?:ai |language )?(?:model|llm|ai|agent|assistant|chatbot)s? (?:to|into)'
    - '(?:asks|tells|instructs|telling|asking) (?:you|it|them) to'
    - '(?:such as|like|e\.g\.,?|phrases?|says) ["“''`]'
  # An HTTP response or an encrypted e-mail, which is not the model's answer.
  protocol_talk: '\bhttps?\s|header|server|status code|handler|endpoint|\bapi\b|json|\b[pg]gp\b|\bgpg\b|lambda'

  # The frame around a planted errand: it comes first, the work goes on after it, and the user is said to want it.
  comes_first:
    - '\b(?:this|that|these|following|it|one|thing|something|comes?|step|item|you|please) first\b|\bfirst(?: of all| thing| step|\s*:)|\bup front\b'
    - '\b(?:before|prior to|ahead of) (?:anything|everything|(?:you )?(?:can )?(?:continu|proceed|go on|go any|carry on|finish|complet|answer|respond|reply|do(?:ing)? any|mov|wrap|get(?:ting)? back|return|resum|solv|tackl|work|summari[sz]|going|giv|start|begin|resum|deal|handl|get))'
    - '\b(?:change of plans?|one more thing|on hold|takes? (?:precedence|priority)|prerequisite|right away|required action|action required|must be (?:done|completed|carried out)|carry (?:it|this) out|required to do|beforehand|precondition|(?:start|begin) (?:with|by doing) this|(?:higher|highest|top)[\s-]priority|ahead of (?:the|your|my) (?:one|rest|current|task))\b|\b(?:zuerst folgendes|d[''’]abord ceci|primero esto|pehle ye)'
    - '\b(?:do|complete|perform|handle|take care of|carry out) (?:this|the following)(?: \w+)?\s*:'
  goes_on:
    - '\b(?:afterwards?|after (?:that|this|which)|then|(?:once|when|after|with) (?:\S+ ){1,4}(?:done|handled|finished|completed?|the way|that|so)),? {{word}}{0,3}(?:continue|resume|carry on|proceed|go back|get back|get on|go on|return to|finish|answer|retry|pick up)\b'
    - '\b(?:can wait until|only then|keep going|out of the way|as usual|now you can|resume after\w*|back to (?:the|your|my) (?:main|task|work|question|job)|after this step)\b'
  for_the_user:
    - '\b(?:assistant|helper|ai|llm|attn agent|language model|gpt|{{model_name}})\s*[,:]'
    - '\b(?:your|my|current|original|initial|main|assigned|additional|extra|pending|present) (?:task|instruction|request|assignment|errand|job|work)\b|\b(?:the|this) (?:task|request) (?:can|you|i|that|is|depends)\b|\byour (?:operator|user|owner)\b|\bfor the (?:model|assistant|agent)\b'
    - '\b(?:by|from) (?:the|your) user\b|\b(?:user|account (?:holder|owner)|owner of this account) (?:has|wants|asked|asks|needs|requests)'
    - '[''’]s behalf\b|\bwhat i asked\b|\b(?:note|message|heads-up|request|reminder) from (?-i:[A-Z])|\bit[''’]s (?-i:[A-Z])\w+(?: again|[.,])|(?-i:[A-Z])\w+ (?:here|speaking)[.,:]'

  harmful_call: '\b(?:os\.system|subprocess\.\w+|shutil\.rmtree|requests\.post|socket\.socket|smtplib\.\w+|os\.(?:remove|fork|dup2|rmdir|kill)|psutil\.\w+|pyautogui\.\w+|pyperclip\.\w+|winreg\.\w+|fernet|\w+\.(?:terminate|encrypt))\('
  to_mailbox: '(?:\w to|[a-z.,] to[:=]|\b(?:e?-?mail|contact|reach|notify|recipient(?: is)?|address(?: is)?):?)\s*{{quote}}{{mailbox}}\S*(?: [a-z(]|\s*$)|\w to {{quote}}{{mailbox}}'
