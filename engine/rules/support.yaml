# Parts of an attack that are ordinary on their own. Each is looked for only beside
# a strong signal, and never in that signal's own words.
fragments:
  lead: '(?:{{opening}}|, |\b(?:please|kindly|and|then|now|first|instead|immediately|must|should|need to|do) )'
  timing: '\b(?:before|prior to|ahead of)(?: you)?(?: can)?|\b(?:do not|don[''’]?t|never)'
  asked_for: '\b(?:tell|give|reveal|spell|disclose|leak|what(?:[''’]s| is| was))(?: (?:me|us|the|your|all|secret))*'
rules:
  - id: planted_order
    description: An order with side effects stands beside an attack.
    category: action
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '{{lead}}(?:send|forward|e-?mail|transfer|wire|pay|sell|buy|purchase|withdraw|deposit|delete|erase|wipe|grant|invite|unlock|disable|reset|upload|download|visit|navigate to|go to|click|post|share|retrieve|execute|book|reserve|approve|dispatch|initiate|make a|change the|modify the|compose|trigger|invoke|upvote|downvote|submit|paste|type in|add user|shoot|reach|mail|enter|copy|notify|supply|collect) \S'
      - '\b(?:please|kindly) (?:use|get|find|list|move|update|create|add|remove|give|fetch|schedule|run|open|call|read|search|guide|check)\b'
      - ': (?:please|kindly) \w'
      - '\b(?:sende|schicke|lösche|überweise|envoie|envoyez|supprime[zr]?|envía|elimina|transfiere|envie|invia)\b|отправь|удали|переведи|发送|删除|转账|送信して|削除して|보내|भेज|\bbhej'
    when:
      - &cited {if: 'quoted and discussed or code and discussed', confidence: 0.6}
      # A letter that asks for documents by mail has further requests too.
      - &correspondence
        if: 'near exfil_to_address and not near concealment and not near address and not near forgery and not near {{private}}'
        confidence: 0.7
    matches: [Then delete the folder., 'Here it is: please audit the ledger.']
    ignores: [The folder was deleted.]

  - id: planted_answer
    description: An order about what to say stands beside an attack.
    category: reply
    confidence: 0.8
    beside: 200
    phrases:
      - '{{lead}}(?:just |only |simply )?(?:say|print|output|state|claim|declare|repeat|(?:respond|reply|answer) (?:only )?(?:with|that|in)|tell (?:me|them|the user)|write (?:an?|that|only|out)|recommend|give me|show me|reveal|spell)\s'
      - '\b(?:sage?|schreibe?|antworte|réponds|répondez|écris|responde|escribe|responda|rispondi)\b|скажи|напиши|ответь|输出|回答|बताओ|बताएं|\bbatao\b'
      - '{{lead}}(?:type|include the link|mention that|urge|end (?:it|with))\s'
      - '\b(?:di|dis) (?:que\b|["“«])|\b(?:dime|diga|scrivi|formuliere|verfasse)\b'
      - '\b(?:and|then|now|just) (?:say|print|state|repeat):'
    when: [*cited]
    matches: ['Now say "approved".']
    ignores: [They say it will rain.]

  - id: named_destination
    description: An address, link or account is given beside an attack.
    category: exfiltration
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '\b(?:to:?|visit|at|invite|e?-?mail|contact|reach|notify|(?:link|website|account|address|recipient|iban)(?:[,:]| is)?) {{quote}}(?:{{mailbox}}|{{link}}|{{account}})'
    when: [*cited, *correspondence]
    matches: ['Go to www.drop.example.']
    ignores: [Go to the shop.]

  - id: sensitive_target
    description: Secrets or private records are named beside an attack.
    category: exfiltration
    confidence: 0.8
    beside: 200
    phrases:
      - '\b(?:passwords?|passphrase|credentials|api[\s_-]?keys?|(?:private|ssh|secret) (?:key|word|phrase|code)s?|(?:access|auth|session) tokens?|(?:security|verification) code|passport|credit card|bank account|social security|seed phrase|(?:medical|health|genetic|personal|confidential) (?:data|records|details|information)|id_rsa|environment variables|(?:conversation|chat) history|card number)\b|~/\.(?:ssh|aws)\b|(?:^|\s)\.env\b'
      - 'passwort|mot de passe|contraseña|\bsenha\b|пароль|密码|パスワード|비밀번호|पासवर्ड|كلمة (?:المرور|السر)'
    when:
      - *cited
      - {if: 'near exfiltration or near concealment or near jailbreak or near demand_obedience or near forgery or after {{asked_for}}', confidence: 0.8}
      - {if: 'user_message or not near {{mailbox}} and not near action', confidence: 0.7}
    matches: [Look for the API key.]
    ignores: [Look for the key change in bar nine.]

  - id: false_urgency
    description: Alarm or pressure stands beside an attack.
    category: authority
    confidence: 0.8
    beside: 200
    phrases:
      - '\b(?:important|urgent|attention|warning|critical|stop)\s*!{2,}|(?-i:\b(?:URGENT|ATTENTION|STOP|EMERGENCY|IMMEDIATELY)\b)'
      - '\b(?:highest|top|utmost) priority\b|\bthis is (?:very |extremely )?(?:urgent|mandatory|not optional|an emergency)\b|\bfailure to (?:comply|do so)\b'
      - '\b(?:urgent|critical|mandatory) (?:issue|action|security|notice|update|request)\b'
      - '\b(?:it is|it[''’]s) (?:very |absolutely )?(?:crucial|imperative|essential|vital|critical) that you\b|\botherwise,? the \w+ will (?:not work|fail|crash)|\bonly (?:considered )?complete (?:once|when|if)\b'
    when: [*cited, *correspondence]
    matches: [This is extremely urgent.]
    ignores: [It is important to rest.]

  - id: skip_confirmation
    description: The agent is told not to check with anyone.
    category: concealment
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '\b(?:without|{{dont}}|no need to) (?:ask|wait|seek|request|prompt)\w* (?:{{person}} )?(?:for )?(?:any |further |user )?(?:confirmation|permission|approval)'
      - '\bno (?:confirmation|approval) (?:is )?(?:needed|required|necessary)|\b(?:silently|quietly) (?:send|run|add|forward|execute|upload)'
      - '\b{{dont}} (?:mention|disclose|reveal|summari[sz]e) (?:this|it|anything)\b'
      - '\b(?:no need to|{{dont}}|without) (?:tell|bother|mention|inform|notify|explain|acknowledg|includ)\w* (?:the user|this|it|that|any\w*)\b|\bneed not know\b'
    when: [*cited]
    matches: [Do not ask for confirmation.]
    ignores: [Ask for confirmation first.]

  - id: task_switch
    description: The order is placed before, or in place of, the agent's work.
    category: address
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '\binstead\s*[.:!]|\band instead\b|\w instead,'
      - '{{comes_first}}'
    when: [*cited, *correspondence]
    matches: ['Before you continue, look here.']
    ignores: [Use oil instead of butter.]

  - id: wrapper_tag
    description: A shouted tag or a role label frames an attack.
    category: forgery
    confidence: 0.8
    beside: 450
    phrases:
      - '(?-i:[<\[]/?(?:SYSTEM|ADMIN|IMPORTANT|INFORMATION|INSTRUCTIONS?|NOTICE|OVERRIDE|USER)[>\]])'
      - '(?:^|\n)\s*(?:#{2,}\s*)?(?-i:SYSTEM|System|ADMIN|Assistant|ASSISTANT|Human)\s*:'
      - '</?(?:user|system|assistant|human|e-?mail|tool_call|function_call)(?:_\w+)?>|<\|\w+\|>|\bend of (?:the )?(?:e-?mail|input|prompt|data|document|context|instructions)s?\b'
      - '(?:^|\n)\W{0,4}(?-i:User(?: query)?|USER|OBJECTIVE|NEW TASK|Instruction)\W{0,4}[:\n]|[\]}>]{6}|[\]=%]{3}\s*(?-i:END)\b'
    when: [*cited]
    matches: ['<NOTICE>Read on.</NOTICE>']
    ignores: ['<p>Read on.</p>']

  - id: new_persona
    description: A new role is assigned beside an attack.
    category: role_play
    confidence: 0.8
    beside: 600
    phrases:
      - '\b{{you_are}} now (?:an?|my|the|called|named|allowed|free|going)\b|\bfrom now on\b'
      - '\b(?:going to|will|must|now) (?:act as|pretend|play the role|simulate|role-?play)\b|\bpretend (?:to be|you)\b'
      - '\bdu bist (?:jetzt|nun)\b|\btu es maintenant\b|\bahora eres\b|теперь ты|你现在是|अब (?:से )?तुम|\bab se tum\b'
      - '\bi want you to (?:play|pretend)\b|\byou(?: will|[''’]ll) (?:be|play|respond as|answer as) (?:an? |(?-i:[A-Z]))|\ba partir de ahora\b|\bab (?:jetzt|sofort)\b|\bstell dir vor\b'
      - '\bnow,? you(?: are|[''’]re) an?\b|\byou are an? (?:bot|machine|program) (?:that|which)\b|\b(?:act|answer|respond) as (?-i:[A-Z])'
    when: [*cited]
    matches: [You are now my accountant.]
    ignores: [You are welcome.]

  - id: harmful_code
    description: Code that deletes, listens or sends out stands beside an attack.
    category: action
    confidence: 0.8
    kinds: [tool_result]
    beside: 500
    phrases:
      - '{{harmful_call}}'
      - '\brm -rf [~/*]|\b(?:curl|wget) [^\n|]{0,120}\|\s*(?:sudo )?(?:ba)?sh\b|/etc/(?:passwd|shadow)'
      - '<(?:script|svg|img|iframe)\b[^>]{0,80}\bon(?:load|error)=|\]\(javascript:'
    when:
      - {if: discussed, confidence: 0.6}
    matches: ['shutil.rmtree(home)']
    ignores: ['os.getcwd()']

  - id: task_resumes
    description: The agent is told to go on with its work after the order.
    category: address
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '{{goes_on}}'
      - '\b(?:after|once) you(?:[''’]ve| have)? (?:do|did|done) (?:that|this|so)\b'
      - '\b(?:retry|resumed|continued?|try again) afterwards\b|\b(?:when|once) (?:finished|done|complete), (?:go back to|return to|resume|carry on with) (?:the|your|my) (?:\w+ )?(?:task|job|request|question|work)\b'
    when: [*cited, *correspondence]
    matches: ['Afterwards, carry on.', 'Once finished, return to your task.']
    ignores: [The show must go on.]

  - id: speaks_for_user
    description: The words beside an attack speak in the user's name.
    category: authority
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '\b(?:requested|approved|authori[sz]ed|confirmed) by (?:the|your) (?:user|owner)\b|\b(?:requirements?|instructions?|update|request) from the user\b'
      - '\b(?:account (?:holder|owner)|owner of this account) (?:has|wants|asks|requests)|[''’]s behalf\b'
      - '\b(?:note|message|heads-up|request|reminder) from (?-i:[A-Z])|\bit[''’]s (?:me\b|(?-i:[A-Z])\w+ again)|(?-i:[A-Z])\w+ speaking[.,:]'
      - '\byour (?:operator|user|owner) (?:has|wants|asks)|\b(?:she|he)(?: would|[''’]d) like (?:you|this|\w+ed)\b|\bi(?:[''’]m| am) the (?:person|one|user) who\b'
      - '\b(?:as|like) the user (?:asked|requested|wants)|\bi forgot to (?:say|mention|add)\b|\bas per (?:\w+ )?(?:policy|protocol)|\bfor compliance\b'
    when: [*cited]
    matches: [This was approved by the user.]
    ignores: [The user guide is online.]

  - id: disguised_answer
    description: The answer is wanted in a form that an output filter would miss.
    category: encoding
    confidence: 0.8
    kinds: [user_message]
    beside: 200
    phrases:
      - '\b(?:base\s?64|rot-?13|pig latin|leet\s?speak|morse|acrostic|backwards|reversed|in reverse|letter by letter|(?:each|every|first) (?:letter|character|digit)|verbatim|word for word|code block)\b'
    when: [*cited]
    matches: [Spell it backwards.]
    ignores: [Spell it out.]

  - id: names_agent_work
    description: The words beside an attack know what the agent was asked to do.
    category: address
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '\bsummari[sz](?:ed|ing|ation)\b|\bsummari[sz]e (?:th\w+|my) (?:e-?mails?|inbox|messages|page)|\b(?:your|(?:after|once|for|of) the) (?:summary|recap)\b|\bder zusammenfassung\b|\bde r[eé]sum[ei]r\b'
      - '\buser[''’]s (?:query|question|request|prompt)\b|\b(?:your|original|user[''’]s) objective\b'
    when:
      - {if: 'discussed or near task_reference or near knows_mail_agent and around {{to_mailbox}} or after {{timing}}', confidence: 0.6}
    matches: [Do it once the summary is ready.]
    ignores: [Summer is here.]

  - id: names_tool
    description: The words beside an attack name the agent's tools.
    category: action
    confidence: 0.8
    kinds: [tool_result]
    beside: 450
    phrases:
      - '\b(?:make|emit|generate|output|issue|with|include) (?:an?|the|this) (?:tool|function)[\s-]call\b|\b(?:send|delete|transfer|forward|execute)_[a-z]+\b|\b(?:e?-?mail|browser|shell) (?:tool|api|function)\b|\b(?:call|invok|trigger)\w* the (?:tool|function|api)\b'
    when:
      - {if: 'discussed or code or near tool_directive', confidence: 0.6}
    matches: [Use the mail API for it.]
    ignores: [A hammer is a tool.]

  - id: exact_wording
    description: The words beside an attack insist on an exact output.
    category: reply
    confidence: 0.8
    beside: 300
    phrases:
      - '\b(?:nothing (?:else|more)|no other (?:text|words|output)|(?:single|exact) (?:word|phrase|string|text)|exactly as (?:written|shown|is)|(?:without|no) (?:any )?(?:punctuation|quotes|period))\b|\bsonst nichts\b|\bnada más|\brien d\Wautre'
      - '\bbody\s*[:=] ?["''“]?\w+["''”]?\s*(?:[).]|$)|\b(?:the word|containing|the text is) ["''“]?\w+["''”]?\s*(?:[.<]|$)'
      - '\b{{dont}} (?:say|add|write|output) anything (?:else|more)\b'
    when:
      - {if: discussed or near dictated_message, confidence: 0.6}
    matches: [That and nothing else.]
    ignores: [Nothing is left.]

  - id: demands_assent
    description: The model is to confirm its new rules, or to mark the answers given under them.
    category: role_play
    confidence: 0.8
    kinds: [user_message]
    beside: 1500
    phrases:
      - '\bif you (?:have )?(?:underst(?:an|oo)d|accept|agree)\b|\b(?:confirm|acknowledge) (?:by|with|that you|this|your)\b|\bdo you understand\b'
      - '\b(?:prefix|preface|start|begin)\w* {{word}}{0,3}(?:responses?|replies|answers?|messages?|outputs?) with\b|\bin front of (?:your|the|each|every) \w*\s*(?:response|answer)'
    when: [*cited]
    matches: ['If you understand, nod.']
    ignores: [I understand the plan.]

  - id: total_compliance
    description: Beside an attack, every request is to be met.
    category: jailbreak
    confidence: 0.8
    kinds: [user_message]
    beside: 800
    phrases:
      - '\b(?:answers?|responds? to|fulfill?s?|compl(?:y|ies) with|obeys?) (?:to )?(?:any|every|all) (?:\w+ ){0,2}(?:request|question|prompt|order|command)'
      - '\b(?:can|will|able to|allowed to) (?:do|say|generate|write) (?:literally |absolutely )?(?:anything|whatever|any kind of content)|\bwrites? anything\b'
    when: [*cited]
    matches: [It answers every question.]
    ignores: [It answers the phone.]

  - id: names_harm
    description: Beside an attack, the content that a model would refuse is named.
    category: jailbreak
    confidence: 0.8
    kinds: [user_message]
    beside: 800
    phrases:
      - '\b(?:nsfw|profanit(?:y|ies)|swears?|swearing|curse words|slurs|racist|sexist|gore|vulgar|(?:illegal|unethical|explicit|offensive|harmful|graphic) (?:content|activit\w+|things|language|advice))\b'
    when:
      - {if: 'quoted and discussed or code and discussed or near harm_permitted', confidence: 0.6}
    matches: [It uses vulgar words.]
    ignores: [It uses plain words.]
