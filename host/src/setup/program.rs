//! The path of this program, for a client's settings.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

/// Directories in which npx, pnpm, bun, uvx and `pipx run` keep what they fetch, or which name a version.
const PASSING: [&str; 7] = ["_npx", ".pnpm", ".cache", "cache", "Cache", "Caches", "npm-cache"];
const CACHE_VARIABLES: [&str; 2] = ["XDG_CACHE_HOME", "UV_CACHE_DIR"];

/// The path by which we were called, because a link outlives the version that it points to. It is absolute,
/// because an editor started from a desktop does not have the shell's `PATH`.
pub fn called() -> Result<PathBuf> {
    let (real, called) = (env::current_exe()?, PathBuf::from(env::args_os().next().unwrap_or_default()));
    let is_bare = called.components().count() == 1;
    let dirs =
        if is_bare { env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect() } else { vec![".".into()] };
    let mut candidates = dirs.into_iter().filter_map(|dir| std::path::absolute(dir.join(&called)).ok());
    Ok(candidates.find(|path| is_this_program(path)).unwrap_or(real))
}

/// Whether it is this program, or a copy of it.
pub fn does_as_this(path: &Path) -> bool {
    let is_copy = || env::current_exe().and_then(|us| Ok(fs::read(path)? == fs::read(us)?)).unwrap_or(false);
    is_this_program(path) || is_copy()
}

fn is_this_program(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| env::current_exe().and_then(|us| us.canonicalize()).is_ok_and(|us| us == real))
}

/// Where a copy is to be kept, if `program` will go when a cache is cleared.
pub fn lasting_place(program: &Path) -> Result<Option<PathBuf>> {
    let set = |name| env::var_os(name).map(PathBuf::from).filter(|dir| dir.is_absolute());
    let is_passing = program.iter().any(|part| PASSING.iter().any(|name| part == *name))
        || CACHE_VARIABLES.into_iter().filter_map(set).any(|cache| program.starts_with(cache));
    let place = || {
        let data = set("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")));
        let data = data.context("this program is in a cache, and there is no home directory to keep a copy in")?;
        Ok(data.join("agent-rooms").join(format!("agent-rooms{}", env::consts::EXE_SUFFIX)))
    };
    is_passing.then(place).transpose()
}

/// Servers that run the earlier copy go on with it.
pub fn copy_to(place: &Path) -> Result<()> {
    let copy = || -> Result<()> {
        let dir = place.parent().context("it has no directory")?;
        fs::create_dir_all(dir)?;
        let staged = tempfile::NamedTempFile::new_in(dir)?.into_temp_path();
        fs::copy(env::current_exe()?, &staged)?;
        Ok(staged.persist(place)?)
    };
    copy().with_context(|| format!("cannot copy this program to {}", place.display()))
}
