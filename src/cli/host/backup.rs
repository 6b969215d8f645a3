//! `steel backup` and `steel restore`.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::print;
use crate::server::settings::Storage;
use crate::store::files::{backup, restore};

#[derive(Args)]
#[command(after_help = "Example:\n  steel backup /mnt/backups/steel-$(date +%F).db")]
pub struct Backup {
    /// A new file, or an earlier backup to replace
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  STEEL_MASTER_KEY_FILE=saved.key steel restore steel-2026-10-18.db --data-dir drill"
)]
pub struct Restore {
    /// A backup, or a database that Litestream restored
    file: PathBuf,
    /// Move aside the database that the data folder holds
    #[arg(long)]
    replace: bool,
    /// The master key is lost for good; `steel admin reset-master-key` comes next
    #[arg(long)]
    without_key: bool,
    #[command(flatten)]
    storage: Storage,
}

impl Backup {
    pub fn run(self) -> anyhow::Result<()> {
        let folder = self.storage.folder();
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%")?;
        let bar = ProgressBar::new(1_000).with_style(style);
        let progress = |share: f64| {
            bar.set_message(if share < 1.0 { "Copying" } else { "Verifying" });
            bar.set_position((share * 1e3) as u64);
        };
        let bytes = backup::take(&folder, &self.file, self.storage.min_free_disk.0, progress)?;
        bar.finish_and_clear();
        print::line(format_args!(
            "Wrote and verified {} ({}). Restoring it also takes {}, which is not in it.",
            self.file.display(),
            ByteSize(bytes),
            folder.key_file().display()
        ))?;
        Ok(())
    }
}

impl Restore {
    pub fn run(self) -> anyhow::Result<()> {
        let folder = self.storage.folder();
        if let Some(aside) = restore::restore(&self.file, &folder, self.replace, !self.without_key)? {
            print::line(format_args!("The database that was there is now in {}.", aside.display()))?;
        }
        let next = if self.without_key {
            format!("now run `steel admin reset-master-key --yes --data-dir {}`", folder.path().display())
        } else {
            format!("serve it with the key {}", folder.key_file().display())
        };
        print::line(format_args!(
            "Restored into {}; {next}.\n\
             Tokens, passwords and members are as they were then, and so is any event erased since: \
             redo those changes.\n\
             All sending is on hold. If this is not a drill, end that with `steel admin resume` on this folder, \
             or Retomar in the pages.",
            folder.path().display()
        ))?;
        Ok(())
    }
}
