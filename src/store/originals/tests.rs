use super::{
    expiry::{MOST_FILES, TALLY},
    *,
};
use tempfile::TempDir;

const MB: usize = 1 << 20;

fn store_of_one_mb() -> (TempDir, Originals) {
    let home = tempfile::tempdir().unwrap();
    let store = Originals::new(
        &Home::at(home.path()),
        &Settings {
            max_total_mb: 1,
            ..Settings::default()
        },
    );
    (home, store)
}

fn read(store: &Originals, id: &str) -> String {
    io::read_to_string(store.open(id).unwrap().text).unwrap()
}

fn make_old(path: &Path) {
    let last_week = SystemTime::now() - Duration::from_secs(7 * 24 * 3600);
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(last_week)
        .unwrap();
}

#[test]
fn an_original_is_held_to_the_limit() {
    let (_home, store) = store_of_one_mb();
    assert_eq!(store.limit_bytes(), MB as u64);
    assert_eq!(
        store.save(&"a".repeat(MB + 1)).unwrap_err().kind(),
        io::ErrorKind::FileTooLarge
    );
    assert!(store.list().is_empty());
    assert_eq!(store.save(&"a".repeat(MB)).unwrap().bytes, MB);
}

#[test]
fn a_refused_append_leaves_the_draft_as_it_was() {
    let (_home, store) = store_of_one_mb();
    let mut draft = store.begin().unwrap();
    draft.append("- name: DB_PASSWORD\n").unwrap();
    // The second fits until its secrets are replaced.
    for refused in ["a".repeat(MB), "A_TOKEN=a\n".repeat(MB / 16)] {
        assert_eq!(
            draft.append(&refused).unwrap_err().kind(),
            io::ErrorKind::FileTooLarge
        );
    }
    let rest = "  value: hunter2\n";
    draft.append(rest).unwrap();
    let foreseen = draft.pointer();
    let whole = Originals::pointer_to("- name: DB_PASSWORD\n  value: hunter2\n");
    for pointer in [foreseen, draft.commit().unwrap()] {
        assert_eq!((&pointer.id, pointer.bytes), (&whole.id, whole.bytes));
    }
    assert_eq!(
        read(&store, &whole.id),
        "- name: DB_PASSWORD\n  value: [REDACTED]\n"
    );
}

#[test]
fn the_size_limit_holds_after_every_save() {
    let (_home, store) = store_of_one_mb();
    for number in 0..120 {
        let id = store
            .save(&format!(
                "{number} DB_PASSWORD=hunter2 {}",
                "a".repeat(20_000)
            ))
            .unwrap()
            .id;
        assert!(store.list()[0].name.starts_with(&id));
        assert!(store.list().iter().map(|entry| entry.bytes).sum::<u64>() <= store.limit_bytes());
    }
    assert!(store.list().len() >= 50);
    assert_eq!(
        store.files(|name| name.ends_with(redactions::SUFFIX)).len(),
        store.list().len()
    );
}

#[test]
fn the_number_of_files_is_bounded() {
    let (_home, store) = store_of_one_mb();
    for number in 0..MOST_FILES + 10 {
        store.save(&number.to_string()).unwrap();
    }
    assert!((MOST_FILES - 100..=MOST_FILES).contains(&store.list().len()));
}

#[test]
fn a_sweep_waits_until_the_tally_is_old_or_damaged() {
    for tally in ["1000\n", "what?\n", ""] {
        let (_home, store) = store_of_one_mb();
        store.save("old").unwrap();
        let old = [
            store.folder.join(hash_of("old")),
            store.folder.join(".tmpDraft"),
        ];
        fs::write(&old[1], "left by a crash").unwrap();
        for path in &old {
            make_old(path);
        }
        store.save("new").unwrap();
        assert!(old.iter().all(|path| path.exists()));

        fs::write(store.folder.join(TALLY), tally).unwrap();
        store.save("newer").unwrap();
        assert!(!old.iter().any(|path| path.exists()));
        assert_eq!(store.list().len(), 2);
    }
}

#[test]
fn saving_again_makes_an_original_the_latest() {
    let (_home, store) = store_of_one_mb();
    for text in ["one", "two", "one"] {
        store.save(text).unwrap();
        assert_eq!(store.list()[0].name, hash_of(text));
    }
}

#[test]
fn an_id_may_be_no_shorter_than_a_marker_gives_it() {
    let (_home, store) = store_of_one_mb();
    let id = store.save("text").unwrap().id;
    assert!(store.open(&id[..ID_LENGTH - 1]).is_err());
    assert!(store.open(&id[..ID_LENGTH]).is_ok());
}
