use toolsieve_core::Limit;
use toolsieve_core::policy::Policy;

const SAMPLE: &str = include_str!("../../formats/policy-1.toml");

#[test]
fn the_frozen_sample_opens_however_it_is_saved() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for file in [SAMPLE.as_bytes(), windows.as_bytes(), &utf16] {
        let policy = Policy::from_toml(file).unwrap();
        assert_eq!(policy.servers().collect::<Vec<_>>(), ["files", "web search"]);
        let (files, other) = (policy.server("files"), policy.server("other"));
        assert!(files.is_trusted() && !other.is_trusted());
        assert_eq!([files.result_bytes(), other.result_bytes()], [64 << 20, 1 << 20]);
        assert_eq!(files.intake().limit(Limit::Depth), 32);
    }
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    let rows: [(&[u8], &str); 10] = [
        (b"[servers.a]\n\ntrustd = true", "line 3: unknown field `trustd`"),
        (b"\n[server.a]", "line 2: unknown field `server`"),
        (b"[defaults]\nstrategy = 'ignore'", "line 2: unknown variant `ignore`"),
        (b"[defaults]\ntrusted = 'yes'", "line 2: invalid type"),
        (b"[defaults.limits]\ndepht = 3", "line 2: unknown limit `depht`"),
        (b"[defaults.limits]\ndepth = 500", "line 2: the limit `depth` can be at most"),
        (b"[servers.a]\nshow_degraded = true", "line 2: `show_degraded` needs `trusted = true`"),
        (
            b"[defaults]\nstand_in_seconds = 9223372036854775807",
            "line 2: `stand_in_seconds` can be",
        ),
        (b"format = 2\n[future]", "line 1: the policy has format 2"),
        (b"\n# caf\xe9", "line 2: this is not UTF-8"),
    ];
    for (file, expected) in rows {
        let error = Policy::from_toml(file).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
