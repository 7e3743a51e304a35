use super::{REDACTED, Redactor};
use proptest::{collection::vec, prelude::*, sample::select};

/// Checks texts in which each secret stands between `«` and `»`. `RANDOM` stands for 36 letters and digits, so that
/// this file holds nothing that a scanner takes for a key.
fn check(cases: &[&str]) {
    let mut wrong = Vec::new();
    for case in cases {
        let case = case.replace("RANDOM", &"a1B2".repeat(9));
        let parts = case.split(['«', '»']).enumerate();
        let expected: String = parts
            .map(|(at, part)| if at % 2 == 0 { part } else { REDACTED })
            .collect();
        let redacted = Redactor::default()
            .redact(&case.replace(['«', '»'], ""))
            .into_owned();
        if redacted != expected {
            wrong.push(format!("{case}\n  gave {redacted}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn issued_keys() {
    check(&[
        "key «sk-ant-api03-RANDOM» used",
        "«ghp_RANDOM» «xoxb-12-RANDOM»",
        concat!("id «AKIA", "A2A2A2A2A2A2A2A2»"),
        "jwt «eyJRANDOM.RANDOM.RANDOM»",
        "https://hooks.slack.com/services/«T01/B02/RANDOM»",
        "task-runner-configuration-default-name",
        "npm_config_cache hf_hub_download sk_buff",
    ]);
}

#[test]
fn variables_and_settings() {
    check(&[
        "DB_PASSWORD=«hunter2» PORT=1",
        "AWS_SECRET_ACCESS_KEY=«RANDOM»",
        "export TOKEN=«abc»",
        "DB_PASS=«p4(ss[w.rd»",
        "DB_PASSWORD=«my.pass»",
        "DB_PASSWORD=«пароль»",
        "\x1b[1mDB_PASSWORD\x1b[0m=«abc==»",
        "level=info password=«swordfish» user=bob",
        "User(name=bob, password=«hunter2», age=3)",
        "Uid=me;Pwd=«b»; Server=db;Password=«swordfish»;Port=1",
        "password = «swordfish»",
        "aws_secret_access_key = «RANDOM»",
        "//registry.example/:_authToken=«RANDOM»",
        "login --password «swordfish» --token=«abc» --api-key «RANDOM»",
        "GET /?access_token=«abc»&page=2",
        r#"{"env": "API_TOKEN=«abc123»\nPORT=1"}"#,
        "MAX_TOKENS=4096 max_tokens=4096 PASSWORD_MIN_LENGTH=8",
        "PWD=/srv OLDPWD=/srv/v2",
        "DB_PASSWORD=$DB_PASSWORD TOKEN=$(cat token) API_KEY=${KEY:-} SECRET=",
        "USE_PASSWORD=true SHOW_TOKEN=1 DB_PASSWORD=****",
        "  --password PASSWORD  --token <TOKEN>  --api-key=KEY",
        "the --password option is unsafe",
    ]);
}

#[test]
fn yaml() {
    check(&[
        "token: «RANDOM»",
        "  token: «abc123def»",
        "password: «hunter2» # note",
        "password: «swordfish» # note",
        "  POSTGRES_PASSWORD: «postgres»",
        "  password: «aHVudGVyMg==»",
        "    client-key-data: «RANDOM=»\n    client-certificate-data: RANDOM",
        "password: ${DB_PASSWORD}",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "password: \"{{ vault_password }}\"",
        "password: «Tr0ub(4&dor»",
        "password: «my_secret_password»",
        "  DB_PASSWORD: «password»",
        "token: «abcdefghijklmnopqrstuvwxyz»",
        "tests/a.py::test_password: FAILED",
        "id-token: write",
        "* @BAG_SECRET: PKCS-12 bag with keys.",
        "token: unexpected",
        "invalid password: must have a digit",
        "cat: /etc/passwd: unreadable",
    ]);
}

#[test]
fn literals() {
    check(&[
        r#"{"password": "«two words»", "a": 1}"#,
        r#"{"token":"«RANDOM»","access_token":"«abc»"}"#,
        r#"'password' => '«a b»', password := "«c»", password: str = "«d»""#,
        r#"{\"password\": \"«a»\"}"#,
        r#"config["api_key"] = b'«a\'b»'"#,
        "\x1b[34m\"password\"\x1b[0m: \x1b[32m\"«a»\"\x1b[0m",
        r#"password="«my secret pass»" DB_PASSWORD="«password»""#,
        r#"password = "" or getpass("Password: ", "a")"#,
        r#"log("password=" + password + "!")"#,
        r#"token = "(" if token == "if" else pad_token="<pad>""#,
        r#"{ token: "keyword", "progressToken": "progress-1" }"#,
        r#"API_KEY = "api-key"; ENV_PASSWORD = "PGPASSWORD""#,
        r#""password": "Enter your password""#,
        r#"type = hidden ? "password" : "text""#,
    ]);
}

#[test]
fn code_stays() {
    check(&[
        "token = tokens[i]",
        "token = next_token()",
        "token = self.token",
        "password: str",
        "password: Optional[str] = None",
        "password=None,",
        "password=password",
        "connect(user=user, password=pw)",
        "api_key = os.environ[\"X\"]",
        "API_KEY=os.environ[\"X\"],",
        "    self.password = pw",
        "    password = password1 or password2",
        "let secret = base64::decode(text)?;",
        "pub private_key: Ed25519PrivateKey,",
        "secret: [u8; 32],",
        "password: &'a str,",
        "password: string;",
        "password = user_input",
        "  password: hashedPassword",
        "  token: utf8Token",
        "  password=args.pw",
        "  API_KEY=settings.API_KEY",
        "let raw_private_key: Curve25519SeedBin<'_> = private_key",
        "private_key: \"_RSAPrivateKey\",",
        "DerivedSecret => b\"derived\",",
        "token = Token::Ident",
        "if password == other2:",
        "const ERROR_INVALID_PASSWORD: u32 = 86;",
    ]);
}

#[test]
fn urls() {
    check(&[
        "postgres://app:«pw»@db/shop http://me:«c@d»@host/",
        "https://«RANDOM»@host/repo.git",
        "https://«RANDOM»:x-oauth-basic@host",
        "https://host/a?X-Amz-Expires=60&X-Amz-Signature=«RANDOM»&b=1",
        "https://host/a?X-Goog-Signature=«RANDOM»",
        "https://host/a?sv=2020&sig=«ab%2Bcd%3D» https://host/a?Expires=1&Signature=«RANDOM~_»",
        "ssh://git@host/repo https://alice@host http://host:80/a@b",
        "https://user:${TOKEN}@host scheme://user:password@host",
        r"^(?P<protocol>.*?)://(?P<user>.*?):(?P<secret>.*?)@(?P<host>.*?)",
        "bind(sig=signature, signature=sig2)",
    ]);
}

#[test]
fn headers_and_curl() {
    check(&[
        "Authorization: Bearer «RANDOM»",
        r#"{"Authorization": "Basic «YTpi»"}"#,
        "> Cookie: session=«abc»; theme=«dark»",
        "< set-cookie: id=«RANDOM»; Path=/; Max-Age=60",
        "curl -H 'Cookie: id=«abc»' https://host",
        "curl -su admin:«swordfish» https://host",
        "curl --user 'admin:«two words»' --user-agent a:b",
        "curl https://host \\\n  -u admin:«swordfish»\ndocker run -u app:app image",
        "curl -u \"$USER:$TOKEN\" https://host | docker run -u 1000:1000 image",
        "Authorization: Bearer $TOKEN",
        r#"WWW-Authenticate: Bearer resource_metadata="/metadata""#,
        "uses Bearer authentication",
        "cookie: Cookie = None",
    ]);
}

#[test]
fn records_of_a_name_and_a_value() {
    check(&[
        r#"[{"name":"DB_PASSWORD","value":"«swordfish»"},{"name":"PORT","value":"80"}]"#,
        "  \"name\": \"DB_PASSWORD\",\n  \"value\": \"«swordfish»\"",
        "- name: API_TOKEN\r\n  value: «swordfish»\r\n- name: MODE\r\n  value: fast",
        "- {name: DB_PASSWORD, value: «hunter2»}",
        "- name: DB_PASSWORD\n  valueFrom:\n    value: other",
        "- name: DB_PASSWORD\n  value: $(OTHER)",
    ]);
}

#[test]
fn private_keys() {
    check(&[
        "-----BEGIN RSA PRIVATE KEY-----\r\n«RANDOM»\r\n«ab==»\r\n-----END RSA PRIVATE KEY-----\r\nnext",
        r"-----BEGIN PRIVATE KEY-----«\nRANDOM\n»-----END PRIVATE KEY-----",
        "if line == '-----BEGIN PRIVATE KEY-----':\n\n    continue\n",
    ]);
}

#[test]
fn a_value_counts_from_its_shortest_length() {
    check(&[
        "DB_PASSWORD=123 DB_PASSWORD=«1234»",
        "password: 123",
        "password: «1234»",
        "Bearer abcdefghij1 Bearer «abcdefghijk1»",
        "https://abcdefghij1@host https://«abcdefghijk1»@host",
        "-----BEGIN PRIVATE KEY-----abcdefghijklmno-----END PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----«abcdefghijklmnop»-----END PRIVATE KEY-----",
    ]);
}

#[test]
fn a_plain_word_is_a_secret_unless_the_name_has_other_uses() {
    check(&[
        "passwd: «swordfish»\npassphrase: «swordfish»\ndb_pass: «swordfish»",
        "db_pwd: «swordfish»\nsecret: «swordfish»\napiKey: «swordfish»",
        "secret_key_base: «swordfish»\nkey-data: «swordfish»\nauthToken: «swordfish»",
        "token: swordfish\nnext_token: swordfish\nauthorization: swordfish",
    ]);
}

#[test]
fn a_secret_is_found_across_windows() {
    let mut redactor = Redactor::default();
    assert!(redactor.find("env:\n- name: DB_PASSWORD\n").is_empty());
    assert_eq!(redactor.find("  value: hunter2\n")[0].line, 3);
}

const PIECES: &str = "password|TOKEN|--token|name|value|Cookie:|curl| -u|://|@|&sig=|Bearer |eyJ|sk-|authorization|\
    -----BEGIN PRIVATE KEY-----|a1B2a1B2a1B2a1B2|=|:|;|,| |\"|'|\\|b|é|\n|\r|\x1b[0m";

proptest! {
    #![proptest_config(crate::testing::seeded(5000))]

    #[test]
    fn lines_stay(pieces in vec(select(PIECES.split('|').collect::<Vec<_>>()), 0..24)) {
        let text = pieces.concat();
        prop_assert_eq!(Redactor::default().redact(&text).matches('\n').count(), text.matches('\n').count());
    }
}

#[test]
fn finds_passwords_in_xml_and_attached_to_an_option() {
    for (text, clean) in [
        (
            "mysql -u app -ps3cr3t9x shop",
            "mysql -u app -p[REDACTED] shop",
        ),
        (
            "<password>s3cr3t9x</password>",
            "<password>[REDACTED]</password>",
        ),
    ] {
        assert_eq!(super::Redactor::default().redact(text), clean);
    }
    for text in [
        "mysql -u app -p shop",
        "<password>${env.PASS}</password>",
        "see sk-learn-compatible-estimators-guide",
    ] {
        assert_eq!(super::Redactor::default().redact(text), text);
    }
}
