//! The libraries in the cache folder.

use std::{fs, path::Path};

use assert_cmd::Command;

use crate::{mancala, stderr, stdout};

#[test]
fn the_runtime_installs_whatever_pip_is_told_and_again_once_it_is_cut_off() {
    let cache = tempfile::tempdir().unwrap();
    let doctor = || {
        let mut command = mancala("doctor");
        command.env_remove("ORT_DYLIB_PATH").env("MANCALA_CACHE", cache.path());
        command.envs([("PIP_USER", "1"), ("PIP_REQUIRE_VIRTUALENV", "1")]);
        command
    };
    assert!(stdout(&mut doctor()).contains("ok  ONNX Runtime"));
    let library = cache.path().join("onnxruntime-1.30.0/libonnxruntime.so.1.30.0");
    fs::File::options().write(true).open(&library).unwrap().set_len(5_000_000).unwrap();
    assert!(stdout(doctor().env("ORT_DYLIB_PATH", &library)).contains("it is cut off"));
    assert!(stderr(&mut doctor()).contains("the copy there is damaged"));
    assert!(stdout(&mut doctor()).contains("ok  ONNX Runtime"));
}

/// A library with one function that gives `number`. As the process ends, it says which library cudarc would get.
fn stand_in(file: &Path, plain_name: &str, number: u8) {
    let source = format!(
        r#"#include <dlfcn.h>
        #include <stdio.h>
        #include <stdlib.h>
        int number(void) {{ return {number}; }}
        static void ask(void) {{
            int (*found)(void) = (int (*)(void)) dlsym(dlopen("{plain_name}", RTLD_LAZY), "number");
            fprintf(stderr, "{plain_name} is %d\n", found());
        }}
        __attribute__((constructor)) static void begin(void) {{ atexit(ask); }}"#
    );
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let name = format!("-Wl,-soname,{}", file.file_name().unwrap().display());
    Command::new("cc")
        .args(["-shared", "-fPIC", "-xc", "-", &name, "-o"])
        .arg(file)
        .write_stdin(source)
        .assert()
        .success();
}

#[test]
fn what_the_doctor_checks_is_not_passed_over_for_a_systems_toolkit() {
    let folder = tempfile::tempdir().unwrap();
    let (system, own) = (folder.path().join("system"), folder.path().join("cuda-13.0/cu13/lib"));
    for name in ["libnvrtc.so", "libcublasLt.so"] {
        stand_in(&system.join(name), name, 12);
        stand_in(&own.join(format!("{name}.13")), name, 13);
    }
    let mut doctor = mancala("doctor --json");
    doctor
        .env("MANCALA_CACHE", folder.path())
        .env("LD_LIBRARY_PATH", &system)
        .env("ORT_DYLIB_PATH", "absent");
    let said = stderr(&mut doctor);
    assert!(said.contains("libnvrtc.so is 13") && said.contains("libcublasLt.so is 13"), "{said}");

    fs::File::options().write(true).open(own.join("libnvrtc.so.13")).unwrap().set_len(5000).unwrap();
    assert!(!stdout(&mut doctor).contains("cuda-13.0"));
}
