//! What `-o` does to the file that it names. Each test is a shell session in a folder of its own.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use irlens_harness::{Output, irlens, run, tool};
use tempfile::TempDir;

use super::{COUNT, DOMINANCE};

const NOBODY: u32 = 65534;
const COMMANDS: [&str; 2] = ["irlens apply count.ll -p mem2reg", "irlens reduce dominance.ll"];

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        fs::set_permissions(folder.0.path(), fs::Permissions::from_mode(0o777)).unwrap();
        fs::write(folder.path("count.ll"), COUNT).unwrap();
        fs::write(folder.path("dominance.ll"), DOMINANCE).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn is_root(&self) -> bool {
        self.0.path().metadata().unwrap().uid() == 0
    }

    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        let script = format!("irlens() {{ \"$IRLENS\" \"$@\"; }}\nset -e\n{script}");
        shell.args(["-c", &script]).current_dir(self.0.path()).env("IRLENS", irlens!().0);
        shell
    }

    fn run(&self, script: &str) -> Output {
        let output = run(&mut self.shell(script), "");
        let mut names = self.0.path().read_dir().unwrap().map(|it| it.unwrap().file_name());
        assert_eq!(names.find(|name| name.to_string_lossy().starts_with('.')), None);
        output
    }

    /// Root may write to anything, so it hands over to a user, who may not reach the build's folder.
    fn run_as_a_user(&self, script: &str) -> Output {
        if !self.is_root() {
            return self.run(script);
        }
        let program = self.path("irlens");
        if !program.exists() && fs::hard_link(irlens!().0, &program).is_err() {
            tool("cp", &[&irlens!().0, &program], "").success();
        }
        run(self.shell(script).env("IRLENS", program).uid(NOBODY).gid(NOBODY), "")
    }
}

/// Calls `test` with a new folder, a command, and what that command prints.
fn for_each_command(test: impl Fn(&Folder, &str, &str)) {
    for command in COMMANDS {
        let folder = Folder::new();
        test(&folder, command, &folder.run(command).success());
    }
}

#[test]
fn a_read_only_file_is_refused() {
    for_each_command(|folder, command, _| {
        let output =
            folder.run_as_a_user(&format!("echo old >out; chmod 444 out; {command} -o out"));
        assert_eq!(output.status, 2, "{output:?}");
        assert!(output.stderr.contains("cannot write out: Permission denied"), "{output:?}");
        assert_eq!(folder.read("out"), "old\n");
    });
}

#[test]
fn a_file_in_a_read_only_folder_is_written() {
    for_each_command(|folder, command, result| {
        let script =
            format!("mkdir d; seq 9999 >d/out; chmod 555 d; {command} -o d/out; chmod 755 d");
        folder.run_as_a_user(&script).success();
        assert_eq!(folder.read("d/out"), result);
    });
}

#[test]
fn the_owner_and_the_mode_stay() {
    for_each_command(|folder, command, result| {
        let owner_and_mode =
            || folder.path("out").metadata().map(|it| (it.uid(), it.gid(), it.mode()));
        for run in [Folder::run, Folder::run_as_a_user] {
            folder.run("echo old >out; chmod 626 out").success();
            if folder.is_root() {
                chown(folder.path("out"), Some(1234), Some(5678)).unwrap();
            }
            let before = owner_and_mode().unwrap();
            run(folder, &format!("{command} -o out")).success();
            assert_eq!((owner_and_mode().unwrap(), folder.read("out").as_str()), (before, result));
        }
    });
}

#[test]
fn a_new_file_has_the_mode_that_the_umask_gives() {
    for_each_command(|folder, command, _| {
        folder.run(&format!("umask 027; {command} -o out")).success();
        assert_eq!(folder.path("out").metadata().unwrap().mode() & 0o777, 0o640);
    });
}

#[test]
fn hard_links_stay_one_file() {
    for_each_command(|folder, command, result| {
        for lines in [1, 9999] {
            folder.run(&format!("seq {lines} >out; ln -f out twin; {command} -o out")).success();
            assert_eq!([folder.read("out"), folder.read("twin")], [result; 2]);
        }
    });
}

#[test]
fn symbolic_links_are_followed_even_to_a_file_that_is_not_there_yet() {
    for_each_command(|folder, command, result| {
        folder.run("mkdir d; ln -s d/link out; ln -s target d/link; ln -s loop loop").success();
        for before in ["", "echo old >d/target"] {
            folder
                .run(&format!("{before}\n{command} -o out; test -L out; test -L d/link"))
                .success();
            assert_eq!(folder.read("d/target"), result);
        }
        assert_eq!(folder.run(&format!("{command} -o loop")).status, 2);
        assert!(folder.path("loop").is_symlink());
    });
}

#[test]
fn a_descriptor_is_written_where_the_shell_left_it() {
    for_each_command(|folder, command, result| {
        for to in ["/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/3 3>>log", "- >>log"] {
            folder.run(&format!("echo old >log; {command} -o {to}")).success();
            assert_eq!(folder.read("log"), format!("old\n{result}"), "{to}");
        }
        folder.run(&format!("(echo a; {command} -o /dev/stdout; echo z) >log")).success();
        assert_eq!(folder.read("log"), format!("a\n{result}z\n"));
    });
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_content() {
    // The limit is one block: more than one line, and less than the result.
    for lines in [1, 9999] {
        for link in ["", "ln out twin"] {
            let folder = Folder::new();
            let old = folder.run(&format!("seq {lines} | tee out; {link}")).success();
            let output = folder.run(&format!("ulimit -f 1; {} -o out", COMMANDS[0]));
            assert_eq!(output.status, 2, "{output:?}");
            assert!(output.stderr.contains("cannot write out: File too large"), "{output:?}");
            assert_eq!(folder.read("out"), old);
        }
    }
    let folder = Folder::new();
    assert_eq!(folder.run(&format!("ulimit -f 1; {} -o out", COMMANDS[0])).status, 2);
    assert!(!folder.path("out").exists());
}

#[test]
fn a_save_of_the_input_during_the_run_is_kept() {
    // Editors save in place, or by renaming. This `opt` does so when it is given the pipeline.
    for save in ["cat saved >a.ll", "cp saved new; mv new a.ll"] {
        let folder = Folder::new();
        let opt = format!(
            "#!/bin/sh\ncd {}\ncase \"$*\" in\n--version) echo 'LLVM version 22.1.0'; exit ;;\n\
             *-print-passes*) printf 'Function passes:\\n  gvn\\n'; exit ;;\n\
             *-passes=*) {save} ;;\nesac\necho '; ModuleID = x'; cat\n",
            folder.0.path().display()
        );
        fs::write(folder.path("script"), opt).unwrap();
        fs::write(folder.path("old"), "define i32 @f() {\n  ret i32 1\n}\n").unwrap();
        folder.run("cp script opt; chmod +x opt; sed s/1/2/ old >saved; ln -s a.ll link").success();
        let apply = |files: &str| {
            folder.run(&format!("cp old a.ll; irlens apply -p gvn --opt ./opt {files}"))
        };
        for files in ["a.ll -o a.ll", "a.ll -o link", "- -o a.ll <a.ll"] {
            let output = apply(files);
            assert_eq!(output.status, 2, "{output:?}");
            assert!(output.stderr.contains("it has changed since it was read"), "{output:?}");
            assert_eq!(folder.read("a.ll"), folder.read("saved"));
        }
        apply("a.ll -o other.ll").success();
        assert_eq!(folder.read("other.ll"), folder.read("old"));
    }
}
