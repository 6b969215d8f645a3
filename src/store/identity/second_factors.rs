//! Who has a second factor, and which of her codes are still good. The authenticator itself is among the secrets.

use rusqlite::params;

use crate::domain::id::UserId;
use crate::domain::installation::keyring::Keyring;
use crate::domain::secret::{Secret, SecretHash};
use crate::store::installation::secrets::{self, Slot};
use crate::store::{Db, Result, Tx};

/// How many recovery codes she has left, if she has a second factor.
pub fn codes_left(db: &Db, user: UserId) -> Result<Option<usize>> {
    let sql = "SELECT (SELECT count(*) FROM recovery_codes WHERE user = ?1)
               FROM users
               WHERE id = ?1 AND code_step IS NOT NULL";
    db.optional_value(sql, [user])
}

pub fn enable(tx: &mut Tx, keyring: &Keyring, user: UserId, authenticator: &Secret, step: i64) -> Result<()> {
    remove(tx, user)?;
    secrets::set(tx, keyring, Slot::SecondFactor(user), Some(authenticator))?;
    tx.run("UPDATE users SET code_step = ? WHERE id = ?", params![step, user])
}

/// Any earlier ones stop working.
pub fn set_recovery_codes(tx: &Tx, user: UserId, codes: &[SecretHash]) -> Result<()> {
    tx.run("DELETE FROM recovery_codes WHERE user = ?", [user])?;
    for hash in codes {
        tx.run("INSERT INTO recovery_codes (user, hash) VALUES (?, ?)", params![user, hash])?;
    }
    Ok(())
}

pub fn remove(tx: &Tx, user: UserId) -> Result<()> {
    tx.run("UPDATE users SET code_step = NULL WHERE id = ?", [user])?;
    secrets::clear(tx, Slot::SecondFactor(user))?;
    tx.run("DELETE FROM recovery_codes WHERE user = ?", [user])
}

/// Returns false if a code of this step, or a later one, was used already.
pub fn use_step(tx: &Tx, user: UserId, step: i64) -> Result<bool> {
    Ok(tx.run_and_count("UPDATE users SET code_step = ?1 WHERE id = ?2 AND code_step < ?1", params![step, user])? == 1)
}

pub fn use_recovery_code(tx: &Tx, user: UserId, hash: &SecretHash) -> Result<bool> {
    Ok(tx.run_and_count("DELETE FROM recovery_codes WHERE user = ? AND hash = ?", params![user, hash])? == 1)
}
