use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{RngSeed, TestRunner},
};
use rewarm_handoff::redact;

/// Made up, and joined to its name or prefix at run time so that no scanner takes this file for a leak.
const RANDOM: &str = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Fj5Gs0YaTe2U";
const HEX: &str = "0a1b2c3d4e5f60718293a4b5c6d7e8f9";
const MACHINE_MADE: &[&str] =
    &[RANDOM, HEX, "x7k2m9qp4w8zt3", "Zq9Pw4kkQa7Xv31", "qW3+zX8/kL5mN2vB7cR1tY==", "KqZxWvTbNmRpLdHsGfJcYw"];
const PERSON_MADE: &[&str] =
    &["madeup7", "Madeup2031!", "M@d3-up#pw", "n0tre4l", "Ab3#k9$Lm!2x", "notReal99", "$0meth1ng", "k7[Qx2Zr9v"];

/// In each form, `§` is a password, `¶` a line break, and the value is assigned.
const PASSWORDS: &str = r#"DB_PASSWORD_STAGING=§
export PGPASSWORD=§ && psql
SMTP_PASS=§
PASS=§
DB_PW=§
MYSQL_PWD=§ mysql shop
pass: §
password = §
spring.datasource.password=§
  password: § # staging
password:¶  §
password: |¶  §
- name: DB_PASSWORD¶  value: §
- name: DB_PASSWORD¶  value: "§"
{"name": "DB_PASSWORD", "value": "§"}
{"user":"app","password":"§","port":5432}
"{\"password\": \"§\"}"
password: str = "§"
password: str = Field(default="§")
variable "db_password" {¶  type = string¶  description = "Of the main user"¶  default = "§"
"Name": "/prod/db/password",¶"Type": "SecureString",¶"Value": "§"
<name>ConnectionPassword</name>¶<value>§</value>
k8s/a.yml:10:  - name: DB_PASSWORD¶k8s/a.yml-11-    value: §
put --name /prod/db/password --type SecureString --value §
mysql -h db \¶  -p§
echo '§' | gh secret set DB_PASSWORD
ADMINPASS=§
ADMINPW=§
element: Password field¶ref: e12¶text: §
{"name":"Password","type":"textbox","ref":"e3","value":"§"}
DB_PASSWORD_BACKEND=§
the password for the backend is §
Password updated: §
const dbPassword: string = '§';
var password string = "§"
static PASSWORD: &'static str = "§";
let password = String::from("§");
password := "§"
password <- "§"
:password => '§',
$config['db']['password'] = '§';
os.environ["DB_PASSWORD"] = "§"
os.getenv("DB_PASSWORD", "§")
process.env.DB_PASSWORD || '§'
define('DB_PASSWORD', '§');
#define WIFI_PASSWORD "§"
config.setPassword("§");
password = b"§"
if (password == "§") {
connect(user="app", password="§")
variable "db_password" {¶  type = string¶  default = "§"
ENV DB_PASSWORD §
<password>§</password>
<password><![CDATA[§]]></password>
<add key="DbPassword" value="§"/>
<property name="password" value="§"/>
**Password:** §
- **Password**: `§`
| password | § |
| User | Password |¶|---|---|¶| ann | § |
user,password,role¶ann,§,admin
The password for the staging db is §
I changed the admin password to §.
Use § as the password.
Here is the password for staging:¶¶§
login with user admin and password §
Das Passwort ist §
Das Datenbankpasswort lautet §
Le mot de passe est §
La contraseña de la base es §
A senha é §
Het wachtwoord is §
Пароль от базы: §
密码为§
数据库密码是§，请连接
パスワードは§です
비밀번호는 § 입니다
postgres://app:§@db.example.com/app
redis://:§@cache:6379
app:§@tcp(db:3306)/app
Server=db;User Id=sa;Password=§;Encrypt=true
Driver=x;Uid=sa;Pwd=§;
host=db user=app password=§ sslmode=require
jdbc:mysql://db/app?user=app&password=§&ssl=true
CREATE USER app IDENTIFIED BY '§';
ALTER ROLE app WITH PASSWORD '§';
deploy --password § --force
deploy --db-pass=§
mysql -u root -p§ shop
sqlcmd -S db -U sa -P '§'
sshpass -p '§' ssh host
docker login -u ann -p § registry.example.com
redis-cli -h cache -a § ping
curl -u ann:§ https://example.com
htpasswd -bc users ann §
keytool -list -storepass §
openssl rsa -passin pass:§
echo '§' | sudo -S apt update
echo "§" | docker login -u ann --password-stdin
echo 'root:§' | chpasswd
sudo -S true <<< '§'
machine example.com login ann password §
requirepass §
requests.get(url, auth=("ann", "§"))
smtp.login("ann@example.com", "§")
sqlplus scott/§@orcl
INSERT INTO users (name, password) VALUES ('ann', '§');
Password:¶```bash¶§¶```
12	- name: DB_PASSWORD¶13	  value: §"#;

const KEYS: &str = r#"export OPENAI_API_KEY=§ && make
Access key ID,Secret access key¶ann,§
API_KEY_2=§
STRIPE_KEY=§
GH_PAT=§
AWS_SECRET_ACCESS_KEY="§"
{"apiKey": "§", "client_secret":"§"}
key = "§"
client-key-data: §
//registry.example.com/:_authToken=§
curl -H 'Authorization: Bearer §' example.com
Authorization: Basic §
X-Api-Key: §
deploy --token §
https://example.com/a?access_token=§&page=2
my api key is §
the token for the bot is `§`
Der Schlüssel ist §
トークン: §
密钥：§"#;

const HARMLESS: &str = r#"commit c8deac79b6b15bf15ce1785273c49737f4038928 in 797fa8b6-e95e-4431-beff-a14a09602bdc
the token fix is in commit c8deac79b6b15bf15ce1785273c49737f4038928
max_tokens=4096, token_count: 123456, max_tokens: 1000000
Always set SORT_KEY=created_at, and keep the primary key user_id.
cache_key = "0a1b2c3d4e5f60718293a4b5c6d7e8f9"
let token = lexer.next_token(); password: String,
token = lexer.next()
def login(user: str, password: str, token: Optional[str] = None):
password: SecretStr
secret: Uint8Array;
connect(user=user, password=password)
connect(password=pw, host=host)
self.password = password
token = r.URL.Query().Get("t")
password = request.form["password"]
password = input("Password: ") + suffix("x")
if password1 != password2:
const apiKey = process.env.API_KEY;
API_KEY=$OPENAI_API_KEY PASSWORD=${DB_PASSWORD} token: <your token>
password: ${{ secrets.DB_PASSWORD }}
API_KEY=your-api-key-here
PASSWORD_FILE=/run/secrets/db
PASSWORD_MIN_LENGTH=12
password_changed_at: 2031-05-01T10:00:00Z
Invalid token, request_id=req_011CSHoEeqs5C35K2UUqR7Fy
- name: DB_PASSWORD¶- name: MODE¶  value: blue42x
PWD=/home/ann/project2
"password": "Enter your password"
"password": {"type": "string"}
["password", "username"]
<input type="password" name="password" class="form-control" />
password:¶  type: string
The password is hashed with argon2id, and the token is signed with HS256.
the password reset page needs a bearer token
The password is wrong.
see src/auth/token.rs:120 and tests/password2_test.py
--- PASS: TestRound2Even
12 passed, pass 2 of 3
credentials: 'include'
<li key={item.id} className="px-4">
task-runner-configuration-v2 at http://localhost:8080/a@b
sk-learn-pipeline-example-for-beginners
http://localhost:3000/@vite/client
ssh://git@example.com/r.git
postgres://app:${DB_PASSWORD}@db/app
docker run -p 5432:5432 mysql
mysql -u root -p shop
echo "$TOKEN" | docker login --password-stdin
next_token_length_limit=3096
const VK_ADD: VIRTUAL_KEY = 107u16;
MODEL_TOKENS = { 'model-4@20310514': 8192 }
Password string `json:"password" binding:"required"`
"js-tokens": "^4.0.0", "cookie": "0.7.1-beta2"
PASSWORD_BACKEND = "app.auth.backends.Plain2Backend"
HOST_PAT = r"[a-zA-Z0-9]+(?:x)*"
import { envApiKeyAuth } from '@example/auth';
t.Errorf("wrong creds: user=%q pass=%q", user, pass)
👩‍💻 می‌خواهم"#;

/// Fails with every text that does not come out as expected.
fn assert_hidden(forms: &str, values: &[&str]) {
    let mut wrong = Vec::new();
    for form in forms.lines().map(|form| form.replace('¶', "\n")) {
        let expected = form.replace('§', "[redacted]");
        let texts = values.iter().map(|value| form.replace('§', value)).chain([expected.clone()]);
        wrong.extend(texts.map(|text| redact(&text)).filter(|redacted| *redacted != expected));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_password_goes_and_all_around_it_stays() {
    assert_hidden(PASSWORDS, PERSON_MADE);
    assert_hidden(PASSWORDS, &[RANDOM, "x7k2m9qp4w8zt3"]);
}

#[test]
fn a_generated_password_goes_whole_whatever_its_punctuation() {
    let forms = "DB_PASSWORD=§\nAPI_TOKEN=§ make\n  password: §\n**Password:** §\nrun --password § --host db\n\
        the admin password is § and the user is ann\nUser Id=sa;Password=§;Encrypt=true\n<password>§</password>";
    let values =
        [r"Kw:_v4N^c9'O\9k*", ";p5M,(_,7+jJ:4S^]|x", "Q%x&B81j?1Gg]]r^W", "t(F{R-|a`W_9&i_5", "c:F8X?${F\"Z6r*J"];
    assert_hidden(forms, &values);
    assert_hidden("echo '§' | sudo -S true\necho -n \"§\" | gh secret set DB", &["lC1|K}Rn#NyjKMw", "X;0cGd sSEygyZ"]);
    assert_hidden("password = '§'\npostgres://app:§@db/app", &["Gw9r#{h;U-J{{uT&~"]);
}

/// docs/redaction.md gives this share.
#[test]
fn few_random_passwords_read_as_something_else() {
    let alphabet = |fits: &dyn Fn(char) -> bool| ('!'..='~').filter(|c| fits(*c)).collect::<Vec<_>>();
    let with = |marks: &str| alphabet(&|c| c.is_alphanumeric() || marks.contains(c));
    let lower = alphabet(&|c| c.is_lowercase() || c.is_numeric());
    let alphabets = [lower, with(""), with("-_"), with("!@#$%^&*"), alphabet(&|c| !"\"'`\\".contains(c))];
    let (mut chance, mut tried, mut missed) = (TestRunner::deterministic(), 0, 0);
    for form in PASSWORDS.lines().map(|form| form.replace('¶', "\n")) {
        for alphabet in alphabets.iter().cycle().take(40) {
            let letters = prop::collection::vec(prop::sample::select(alphabet.clone()), 12..=24);
            let password = String::from_iter(letters.new_tree(&mut chance).unwrap().current());
            tried += 1;
            missed += usize::from(redact(&form.replace('§', &password)).contains(&password));
        }
    }
    assert!(missed * 1_000 < tried * 15, "{missed} of {tried}");
}

#[test]
fn a_key_goes_and_all_around_it_stays() {
    assert_hidden(KEYS, MACHINE_MADE);
    assert_hidden("API_KEY=§\napi_key: '§'", &["797fa8b6-e95e-4431-beff-a14a09602bdc", "madeup77", "Ab3#madeup"]);
    assert_hidden("APP_KEY=§", &[&format!("base64:{RANDOM}=")]);
    assert_hidden("creds: admin / §\nпароль от базы §\n+name,password¶+bob,§", &["Madeup2031!"]);
    let blocks = "api_keys:¶  mail: §¶  maps: §\n\"credentials\": {\"ann\": \"§\"}\n- --token¶- §\n\
        a.ts:3:const apiKey =¶a.ts-4-  \"§\";\njwt.sign(payload, \"§\")";
    assert_hidden(blocks, &[RANDOM]);
    assert_hidden("gh secret set DEPLOY_TOKEN --body §\nvar apiKey = []byte(\"§\")", &[HEX]);
    assert_hidden("Cookie: §", &[&format!("id={RANDOM}; other={HEX}")]);
    assert_hidden("Here is my API key for staging¶§\nuse `§` for the API key\n'§'  # the admin password", &[RANDOM]);
    assert_hidden("Cookie: §", &[&format!("theme=dark; sessionid={RANDOM}")]);
    assert_hidden("https://§@example.com/r.git", &[RANDOM]);
}

#[test]
fn plain_words_go_where_they_can_only_be_a_password() {
    assert_hidden(
        "DB_PASSWORD=§\npassword: §\n--password §\npassword = '§'\nmysql -p§",
        &["swordfish", "made-up-words", "204816"],
    );
    assert_hidden("passphrase = \"§\"\nThe passphrase is '§'.\npassphrase: §", &["purple monkey dish washer"]);
    assert_hidden("SECRET_KEY = '§'", &["django-insecure-k2#v8(7r!made)up"]);
}

#[test]
fn tokens_with_a_known_prefix_go() {
    let prefixes =
        "ghp_ github_pat_ glpat- sk- sk-ant-api03- sk_live_ AIza xoxb- npm_ hf_ pypi-AgE dop_v1_ whsec_ pul-";
    for prefix in prefixes.split(' ') {
        assert_hidden("§\nTry (§).\n用§部署", &[&format!("{prefix}{RANDOM}")]);
    }
    assert_hidden("§", &[&["AKIA", "Q7LM2XV9RT4KP8WN"].concat(), &format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}")]);
    assert_hidden("§\ntoken=§", &[&format!("ghp_{}", RANDOM.repeat(40))]);
}

#[test]
fn a_private_key_goes_even_in_part() {
    let body = format!("{RANDOM}{}\n", &RANDOM[..28]).repeat(3);
    let (begin, end) = (["-----BEGIN RSA PRIVATE", " KEY-----\n"].concat(), "-----END RSA PRIVATE KEY-----");
    let whole = format!("{begin}{body}Zq7=\n{end}");
    let (escaped, quoted) = (whole.replace('\n', "\\n"), whole.replace('\n', "\n> "));
    for key in [whole, escaped, quoted, format!("{begin}{body}"), format!("{body}{end}")] {
        let text = redact(&format!("Here:\n{key}\nWhy?"));
        assert!(!text.contains("Zq7") && text.ends_with("Why?"), "{text}");
    }
}

#[test]
fn settings_names_hashes_and_code_stay() {
    assert_hidden(HARMLESS, &[]);
}

#[test]
fn control_characters_and_escapes_leave_nothing_but_tabs_stay() {
    assert_eq!(redact("\x1b[31mred\x1b(B\x1b[m\x07\0\u{202e}\r\nnext\tcolumn"), "red\nnext\tcolumn");
    assert_eq!(redact("/[\u{9b}]x/"), "/[]x/");
    let escapes = "\x1b[?25l|\x1b[2 q|\x1b7|\x1b=|\x1bM|\x1b#8|\x1b]0;títle\x07|\x1b]8;;a\x1b\\|\x1bPq#0\x1b\\|\u{9b}1m|\u{200e}\u{ad}";
    for escape in escapes.split('|') {
        assert_eq!(redact(&format!("a{escape}b")), "ab", "{escape:?}");
    }
}

#[test]
fn no_escape_hides_a_secret_even_if_cut_off() {
    assert_eq!(redact(&format!("gh\u{200b}p_\x1b[1m{RANDOM}")), "[redacted]");
    for escape in ["\x1b", "\x1b(", "\x1b[ ", "\x1b[1; ", "\x1b[", "\x1b[3", "\x1b[31m", "\x1b]", "\u{9b}", "\u{9b}K"] {
        for secret in [format!("ghp_{RANDOM}"), format!("AIza{RANDOM}"), format!("password={RANDOM}")] {
            let redacted = redact(&format!("use {escape}{secret}"));
            assert!(!redacted.contains(RANDOM), "{redacted}");
        }
    }
}

/// Pieces of the forms and values in any order, with any character between them.
fn jumble() -> impl Strategy<Value = String> {
    let forms =
        [PASSWORDS, KEYS, HARMLESS].into_iter().flat_map(|forms| forms.split_inclusive([' ', '\n', '§', '=', '"']));
    let values = [MACHINE_MADE, PERSON_MADE, &["\x1b", "\x1b[", "\\", "\n", "|", "@"]].concat();
    let piece = prop_oneof![
        6 => prop::sample::select(forms.collect::<Vec<_>>()).prop_map(|it| it.replace('§', "").replace('¶', "\n")),
        2 => prop::sample::select(values).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn redacting_twice_changes_nothing_and_a_token_never_survives(before in jumble(), after in jumble()) {
        let secret = "Wd7Nv3Hs5Bc1Yf6Pj0GtWd7Nv3Hs5Bc1Yf6P";
        let once = redact(&format!("{before} ghp_{secret} {after}"));
        prop_assert!(!once.contains(secret) && !once.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        prop_assert_eq!(redact(&once), once);
    }
}
