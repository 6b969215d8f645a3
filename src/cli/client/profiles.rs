//! Saved logins: each a server's URL with the token that it gave.

use std::collections::BTreeMap;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::failure::Result;
use crate::domain::secret::Secret;
use crate::runtime::text_file;

const FILE: &str = "profiles.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Profiles {
    pub current: Option<String>,
    pub profiles: BTreeMap<String, Profile>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Profile {
    pub url: String,
    pub token: Option<Secret>,
}

/// A blank variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn folder() -> anyhow::Result<PathBuf> {
    match variable("STEEL_CONFIG_DIR") {
        Some(folder) => Ok(folder.into()),
        None => Ok(etcetera::choose_base_strategy().context("set STEEL_CONFIG_DIR")?.config_dir().join("steel")),
    }
}

impl Profiles {
    pub fn load() -> Result<Self> {
        let path = folder()?.join(FILE);
        Ok(Self::read(&path).with_context(|| format!("cannot read {}", path.display()))?)
    }

    fn read(path: &Path) -> anyhow::Result<Self> {
        match text_file::read(path) {
            Ok(text) => Ok(serde_json::from_str(&text)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error.into()),
        }
    }

    /// Reads the file anew, so that what another command saved meanwhile is kept.
    pub fn change<T>(change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut profiles = Self::load()?;
        let result = change(&mut profiles)?;
        let folder = folder()?;
        profiles.write(&folder).with_context(|| format!("cannot save the login in {}", folder.display()))?;
        Ok(result)
    }

    fn write(&self, folder: &Path) -> anyhow::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        // A temporary file has mode 600 from the start, and replaces the old file whole.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec_pretty(self)?)?;
        file.as_file().sync_all()?;
        file.persist(folder.join(FILE))?;
        Ok(())
    }

    /// The name that the flag, the environment or `steel profile use` chose.
    pub fn name(&self, flag: Option<&str>) -> String {
        flag.map(str::to_owned)
            .or_else(|| variable("STEEL_PROFILE"))
            .or(self.current.clone())
            .unwrap_or_else(|| "default".to_owned())
    }
}
