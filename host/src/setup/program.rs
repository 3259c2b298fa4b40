//! The path of this program, as it is to be written in a client's settings.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::platform::RealPath;

/// Directories in which npx, pnpm, bun, uvx and `pipx run` keep what they fetch. A program in one of them is gone
/// once the cache is cleared or the package is upgraded.
const CACHE_DIR_NAMES: [&str; 7] = ["_npx", ".pnpm", ".cache", "cache", "Cache", "Caches", "npm-cache"];
const CACHE_VARIABLES: [&str; 2] = ["XDG_CACHE_HOME", "UV_CACHE_DIR"];

/// The path by which this program was started.
///
/// Links are not followed, because a link outlives the version that it points to. The path is absolute, because an
/// editor that is started from a desktop does not have the shell's `PATH`.
pub fn invoked_path() -> Result<PathBuf> {
    let invoked = PathBuf::from(env::args_os().next().unwrap_or_default());
    let is_bare_name = invoked.components().count() == 1;
    let dirs = if is_bare_name {
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
    } else {
        vec![PathBuf::from(".")]
    };
    for dir in dirs {
        if let Ok(path) = std::path::absolute(dir.join(&invoked))
            && is_this_program(&path)
        {
            return Ok(path);
        }
    }
    Ok(env::current_exe()?)
}

pub fn is_this_program_or_a_copy(path: &Path) -> bool {
    let is_copy = || env::current_exe().and_then(|ours| Ok(fs::read(path)? == fs::read(ours)?)).unwrap_or(false);
    is_this_program(path) || is_copy()
}

fn is_this_program(path: &Path) -> bool {
    let Ok(theirs) = path.real_path() else { return false };
    env::current_exe().and_then(|ours| ours.real_path()).is_ok_and(|ours| ours == theirs)
}

/// If `program` is in a cache, gives the path at which to keep a copy of it.
pub fn path_outside_cache(program: &Path) -> Result<Option<PathBuf>> {
    if !is_in_cache(program) {
        return Ok(None);
    }
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_DATA_HOME" };
    let data_home = dir_from_variable(variable).or_else(|| Some(env::home_dir()?.join(".local/share")));
    let data_home =
        data_home.context("this program is in a cache, and there is no home directory to keep a copy in")?;
    Ok(Some(data_home.join("agent-rooms").join(format!("agent-rooms{}", env::consts::EXE_SUFFIX))))
}

fn is_in_cache(program: &Path) -> bool {
    program.iter().any(|part| CACHE_DIR_NAMES.iter().any(|name| part == *name))
        || CACHE_VARIABLES.into_iter().filter_map(dir_from_variable).any(|cache| program.starts_with(cache))
}

fn dir_from_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|dir| dir.is_absolute())
}

/// The copy is renamed into place, so servers that are running an earlier copy are not disturbed.
pub fn copy_to(path: &Path) -> Result<()> {
    let copy = || -> Result<()> {
        let dir = path.parent().context("it has no directory")?;
        fs::create_dir_all(dir)?;
        let staged = tempfile::NamedTempFile::new_in(dir)?.into_temp_path();
        fs::copy(env::current_exe()?, &staged)?;
        if cfg!(windows) && path.exists() {
            move_aside(path, dir)?;
        }
        Ok(staged.persist(path)?)
    };
    copy().with_context(|| format!("cannot copy this program to {}", path.display()))
}

/// Windows lets a program that is running be renamed, but neither replaced nor deleted.
fn move_aside(program: &Path, dir: &Path) -> Result<()> {
    let earlier_copies = dir.join("earlier");
    // Those that are still running stay until the next time.
    for entry in fs::read_dir(&earlier_copies).into_iter().flatten().flatten() {
        let _ = fs::remove_file(entry.path());
    }
    fs::create_dir_all(&earlier_copies)?;
    Ok(fs::rename(program, earlier_copies.join(uuid::Uuid::new_v4().to_string()))?)
}
