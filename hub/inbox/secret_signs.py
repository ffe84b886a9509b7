"""What gives a secret away. Plain data, since `capture` loads it; `masking/` does the work.

To teach Chain another vendor, program or place, add a line here.
"""

MASK = "[REDACTED]"

# A name that may hold a secret has one of these. Vaguer names count only beside a random word.
NAME_WORDS = (
    *("passw", "passph", "passcode", "pwd", "secret", "token", "credential", "creds", "contrase", "kennwort", "senha"),
    *("apikey", "api key", "accesskey", "privatekey", "_key", "-key", ".key", "_auth", "_pass", "-pass", ".pass"),
    *("storepass", "keypass", "requirepass", "masterauth", "_pw", "_salt", "_pin", "psk", "mot de passe"),
    *("mnemonic", "bindpw", "rootpw", "pw is", "/pass", "pin="),
    *(name + sign for name in ("key", "pass", "auth", "pw") for sign in ("=", ":", " =", " :", '"', "'", ">")),
)

VAGUE_WORDS = (
    *("key", "sess", "sid", "sig", "code", "appid", "login", "hmac", "cookie", "licen", "auth", "_pat", "salt"),
    *("pepper", "jwt", "pass", "pw", "-us"),
)
# With none of these, a name in a text is only spoken of.
VALUE_SIGNS = (*'=:>"(|_!#@0123456789', " '", " -", "--", "requirepass", "masterauth")

# How vendors' tokens start. Others are found by being long and random.
PREFIXES = (
    *("AKIA", "ASIA", "ABIA", "ACCA", "ABSK", "LTAI", "AIza", "ya29.", "GOCSPX-", "1//0", "dop_v1_", "doo_v1_"),
    *("dor_v1_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "glft-", "glptt-"),
    *("glcbt-", "glimt-", "gloas-", "glsoat-", "glagent-", "GR1348941", "ATATT3", "ATBB", "AKCp", "cmVmd", "sk-"),
    *("xai-", "pplx-", "gsk_", "hf_", "r8_", "nvapi-", "tvly-", "lsv2_", "pcsk_", "sk_", "rk_live_", "rk_test_"),
    *("rk_prod_", "whsec_", "sq0csp-", "sq0atp-", "shpat_", "shpss_", "shpca_", "shppa_", "xoxa-", "xoxb-", "xoxc-"),
    *("xoxe-", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "SG.", "xkeysib-", "npm_", "pypi-Ag", "rubygems_"),
    *("CLOJARS_", "dckr_pat_", "dapi", "hvs.", "hvb.", "hvr.", "dp.pt.", "dp.st.", "ops_ey", "AGE-SECRET-KEY-", "p8e-"),
    *("glsa_", "glc_", "ntn_", "secret_", "lin_api_", "figd_", "sbp_", "sb_secret_", "vcp_", "vci_", "vca_", "vck_"),
    *("PMAK-", "NRAK-", "pul-", "sntryu_", "sntrys_", "pscale_", "tskey-", "nfp_", "fo1_", "sqp_", "squ_", "sgp_"),
    "chain_",
)

# Programs that take a password after a short flag: (programs, signs of the flag, what stands before the password).
_SPACED = "[ =]+"
_AFTER_USER = r"[ =]*\\?[\"']?[^\s:%]{1,100}[:%]"
COMMANDS = (
    (("mysql", "mariadb", "7z", "unrar"), (" -p",), "-p"),
    (("login", "mongo", "twine", "sshpass", "cqlsh", "cypher-shell", "skopeo"), (" -p",), "-p[ =]*(?![a-z-]+=)"),
    (("useradd", "usermod"), (" -p",), f"-p{_SPACED}"),
    (("sqlcmd", "bcp", "zip", "mosquitto_", "ipmitool"), (" -P",), f"-P{_SPACED}"),
    (("redis-cli", "valkey-cli"), (" -a",), f"-a{_SPACED}"),
    (("smbclient", "rpcclient", "lftp"), (" -u", " -U"), f"-[uU]{_AFTER_USER}"),
    (
        ("curl",),
        (" -u", " -U", "su ", "Su ", "ku ", "Lu ", "fu ", "iu ", "vu ", "-user"),
        rf"(?:-[a-zA-Z]{{0,5}}[uU]|--(?:proxy-)?user){_AFTER_USER}",
    ),
    (("http",), (" -a ", " --auth"), f"(?:-a|--auth){_AFTER_USER}"),
    (("ldap", "add-generic-password", "add-internet-password"), (" -w",), f"-w{_SPACED}"),
    (("snmpwalk", "snmpget"), (" -c",), f"-c{_SPACED}"),
    (("secret set",), (" --value", " --body"), f"(?:--value|--body){_SPACED}"),
    (("openssl",), (" -k ", "pass:"), r"(?:-k +|-pass\w* +[\"']?pass:)"),
    (("ssh-keygen",), (" -N", " -P"), f"-[NP]{_SPACED}"),
    (("htpasswd",), (" -",), r"-\w{0,4}b\w{0,4}(?: [^\s|>]{1,200}){1,2} (?=[^\s|>])"),
)

# (words, pattern) for places that hold a secret whatever it looks like. The group `secret` is masked. VALUE stands
# for a word or a quoted text, and LITERAL for a quoted text alone; either is masked unless it is a placeholder.
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}"
_CALLS = (
    r"PDO|[aA]uth|[cC]redentials?|[lL]ogin|[aA]uthenticate|[cC]onnect(?:ion)?|signIn\w{0,30}|\.sign|\.encode|\.verify"
)
PLACES: list[tuple[tuple[str, ...], str]] = [
    # Key files
    (("private key",), rf"(?P<secret>----+ ?BEGIN {_KEY_LABEL}----(?s:.*?)(?:----+ ?END [A-Z0-9 ]{{0,60}}-+|\Z))"),
    (("private-lines:",), r"Private-Lines: \d+\s+(?P<secret>[\w+/=\r\n]{20,}(?:-MAC: \w+)?)"),
    # Addresses and connection strings
    (
        ("@",),
        r"://[^\s/:]{0,200}:(?!\d{1,5}[/?#,])(?P<value>[^\s/]{1,200}|\w[^\s@]{1,200}(?<!/))@(?!sha256:)(?=[\w\[${<])",
    ),
    (("@",), r"://(?P<secret>[A-Za-z0-9]{32,200})(?::[\w-]{0,20})?@"),
    (("@",), r"(?<![\w.:/@-])[\w.-]{1,50}:(?P<mixed>[^\s:/@]{1,100})@(?=/|[a-z][\w-]*[.:/])(?!sha256:)"),
    (
        tuple(user + sign for user in ("admin", "root") for sign in (":", "/", " / ", '",', "',")),
        r"(?<![\w/.-])(?:admin|root)(?::| ?/ ?|[\"'], ?[\"'])(?P<password>[^\s\"'`/:,;)]{6,100}(?<!\.))",
    ),
    (("@tcp(", "@unix("), r"\w:(?P<value>[^\s:]{1,200})@(?:tcp|unix)\("),
    (("sqlplus", "jdbc:oracle"), r"(?:sqlplus +(?:-\w+ +)?|jdbc:oracle:\w+:)\w+/(?P<value>[^\s@]{1,100})"),
    ((":5432:",), r"(?m)^[\w.*-]+:5432:[\w*-]+:[\w*-]+:(?P<value>\S+)"),
    (
        ("hooks.slack", "/webhook", "hooks.zapier"),
        r"(?:hooks\.slack\.com/\w+|/api/webhooks(?=/\d{9})|/webhookb2|zapier\.com/hooks/catch)/(?P<secret>[\w/@-]{12,})",
    ),
    (("/services/t",), r"/services/T[A-Z\d]{6,}/B[A-Z\d]{6,}/(?P<mixed>\w{12,})"),
    (("infura.io", "alchemy.com"), r"(?:infura\.io|alchemy\.com)(?:/ws)?/v\d/(?P<secret>[\w-]{20,})"),
    # JWTs and password hashes
    (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{5,}\.[\w-]{5,}\.[\w.-]*(?<!\.))"),
    (
        ("$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$y$", "$apr1$", "$argon2", "pbkdf2_sha"),
        r"(?:\$(?:2[aby]|[156y]|apr1|argon2\w+)|pbkdf2_sha\d+)\$(?P<secret>[\w./+=,$]{25,})",
    ),
    # SQL
    (
        ("identified by", "identified with", "identified as"),
        r"(?i)\bidentified (?:with \w+ )?(?:by|as) (?:password )?(?:LITERAL|(?P<mixed>[^\s;`]{1,99}))",
    ),
    (
        tuple(f"{verb} {who}" for verb in ("alter", "create") for who in ("user", "role", "login")),
        r"(?i)\b(?:alter|create) (?:user|role|login)\b[^;]{0,200}?\bpassword\s+LITERAL",
    ),
    (("pragma key",), r"(?i)pragma key ?= ?LITERAL"),
    # .netrc, and commands that take a password with no flag
    ((" login ", "\nlogin ", "\tlogin "), r"\bmachine\s+\S{1,200}\s+login\s+\S{1,200}\s+password\s+VALUE"),
    (
        ("-stdin", "sudo -s", "--with-token"),
        r"\b(?:echo|printf) +(?:-n +)?VALUE *\|[^\n|]{0,200}?(?:-stdin|sudo -S|--with-token)",
    ),
    (("chpasswd",), r"\becho +[\"']?[\w.-]+:(?P<value>[^\s\"']{1,200})[\"']? *\| *(?:sudo +)?chpasswd"),
    (
        ("add_user ", "http-basic.", "vault login ", "wandb login ", "cargo login ", "authtoken "),
        r"(?:(?:\badd_user|http-basic\.[\w-]{1,50}) +\S{1,99}|\b(?:vault|wandb|cargo) login|authtoken) +[\"']?"
        r"(?P<mixed>[^\s\"'`]{1,200})",
    ),
    (("securestring",), r"(?i)ConvertTo-SecureString +(?:-String +|-AsPlainText +|-Force +){0,3}LITERAL"),
    (
        ("net use", "alias set "),
        r"\b(?:net user|net use [^\n]{0,99}/user:|alias set \S{1,99} \S{1,99}) ?\S{1,99} (?P<mixed>[^\s/]\S+)",
    ),
    (("rdp ",), r"rdp [^\n]{0,200}?/p:VALUE"),
    # Calls that take a password after the user
    (
        (
            *("auth(", "auth=(", "auth = (", "credential(", "credentials(", "login(", "authenticate(", "connection("),
            *("connect(", "pdo(", "jwt.", "signin"),
        ),
        rf"(?:{_CALLS})(?: ?= ?)?\((?:[^\n(),]{{1,100}}, ?){{1,2}}[\"'](?P<mixed>[^\s\"']{{1,200}})[\"'] ?[,)]",
    ),
    (("jwt.",), r"(?i:jwt)\.(?:sign|verify|encode|decode)\((?:\{[^\n}]{0,200}\}|[\w.]{1,50}), ?LITERAL"),
    # Browser tests
    (
        ("passw",),
        r"(?i:passw)[^\n(),]{0,50}\)\.(?:fill|type|send_?[kK]eys)\([\"'](?P<mixed>[^\s\"']{1,200})[\"']",
    ),
    # Headers
    (
        ("bearer ", "authorization"),
        r"(?i)(?:\bbearer|authorization\\?[\"']?\]? ?[:=,] ?\\?[\"']?(?:[\w-]{2,20}(?= ))?) *"
        r"(?P<mixed>[\w.~+/:|-]{8,}=*)(?![\w=(])",
    ),
    (
        ("'basic ", '"basic ', ": basic "),
        r"\bBasic (?P<mixed>(?:[A-Za-z0-9+/]{4}){3,}(?:[A-Za-z0-9+/]{2,3}={1,2})?)(?![\w-])",
    ),
    (
        ("cookie:", "cookie=", "cookie =", 'cookie"', "cookie'", "cookie\\", "-cookie ", " -b "),
        r"(?i)(?:cookie\\?[\"']?(?: ?[:=]| (?=[\"']))| -b) *\\?[\"']?(?P<cookies>[\w.-]+=[^\n\"']+)",
    ),
    (('response="',), r'\bDigest [^\n]{0,400}?response="(?P<secret>[\da-f]{32,})'),
    # Words, other languages and Kubernetes
    (
        ("passphrase", "mnemonic", "seed phrase"),
        r"(?im)(?:phrase|mnemonic) ?[:=] ?(?P<phrase>[a-z]+(?: [a-z]+){3,23})$",
    ),
    (
        ("密码", "密碼", "パスワード", "비밀번호", "пароль"),
        r"(?i:密码|密碼|パスワード|비밀번호|пароль)\W{0,3}?[:：=是は ] ?(?P<mixed>[!-~]+)",
    ),
    (("password is ",), r"(?im)\b(?:my|our) (?:\w+ ){0,2}password is (?P<said>[a-z]{6,40})\.?$"),
    (
        ("log in ", "login ", "sign in ", " pw "),
        r"(?i:(?:log|sign) ?in\b[^\n]{0,80}?\S ?/ |\bpw )(?P<password>[^\s\"'`]{6,100}(?<![.,]))",
    ),
    (("wifi connect",), r"wifi connect [^\n]{1,200}? password VALUE"),
    (("kind: secret",), r"kind: Secret\b(?s:.{0,600}?)\n *(?:data|stringData):\r?\n(?P<entries>(?: +\S.*\n?)+)"),
    # Whatever the syntax: what looks very much like a password, on a line that speaks of one or on the line before it.
    (("passw", "pwd"), r"(?m)^(?P<nearby>(?:.{0,200}\n)??.{0,200}?(?i:passw|pwd).{0,200})$"),
]
