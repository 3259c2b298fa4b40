//! Gives the destination exactly the source's tokens, without ever bringing back one that was revoked.

use anyhow::{Result, bail, ensure};

use crate::Rooms;
use crate::backend::tokens::Grant;

/// Fails if the two stores' tokens cannot be made the same without a decision that is the user's to make.
pub async fn check_destination(source: &Rooms, destination: &Rooms) -> Result<()> {
    let originals = source.tokens().list().await?;
    let revoked_there = destination.tokens().revoked().await?;
    if let Some(names) = names_of(originals.iter().filter(|(hash, _)| revoked_there.contains(hash))) {
        bail!(
            "nothing was copied, because a token that works here has been revoked in the destination. \
             Revoke the tokens of {names} here too, and copy again"
        );
    }
    let revoked_here = source.tokens().revoked().await?;
    let copies = destination.tokens().list().await?;
    // Sign-in links come and go whenever `serve` starts, so they are not worth a refusal.
    let is_its_own =
        |token: &&(String, Grant)| !originals.contains(token) && !revoked_here.contains(&token.0) && !token.1.sign_in;
    if let Some(names) = names_of(copies.iter().filter(is_its_own)) {
        bail!(
            "nothing was copied, because the destination has tokens that this store does not have. \
             Revoke the tokens of {names} there, and copy again"
        );
    }
    Ok(())
}

pub async fn copy(source: &Rooms, destination: &Rooms) -> Result<()> {
    for hash in source.tokens().revoked().await? {
        destination.tokens().revoke_hash(&hash).await?;
    }
    let originals = source.tokens().list().await?;
    for token in destination.tokens().list().await? {
        let (hash, grant) = &token;
        if grant.sign_in && !originals.contains(&token) {
            destination.tokens().remove(hash).await?;
        }
    }
    let revoked_there = destination.tokens().revoked().await?;
    for (hash, grant) in originals.iter().filter(|(hash, _)| !revoked_there.contains(hash)) {
        destination.tokens().put(hash, grant).await?;
    }
    Ok(())
}

/// Checks that both stores have the same tokens, and gives their number.
pub async fn verify(source: &Rooms, destination: &Rooms) -> Result<usize> {
    let copies = destination.tokens().list().await?;
    let originals = source.tokens().list().await?;
    let is_same = copies.len() == originals.len() && originals.iter().all(|token| copies.contains(token));
    ensure!(is_same, "tokens were added or revoked while they were being copied. Run this again");
    Ok(originals.len())
}

/// Gives `None` if there are no tokens.
fn names_of<'a>(tokens: impl Iterator<Item = &'a (String, Grant)>) -> Option<String> {
    let mut names = Vec::from_iter(tokens.map(|(_, grant)| format!("{:?}", grant.name)));
    names.sort();
    names.dedup();
    if names.is_empty() { None } else { Some(names.join(", ")) }
}
