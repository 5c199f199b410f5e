//! How a player was set up, as results record it. A name can say anything, so it is no part of that.

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::loaded::Player;
use super::spec::{PlayerId, Spec};
use crate::engine::search::Algorithm;
use crate::train::run_folder::PlayerSetup;

impl Spec {
    /// The PLAYER without its keys.
    pub(crate) fn without_keys(&self) -> String {
        let mut text = self.to_string();
        text.truncate(text.len() - self.keys().len());
        text
    }

    /// As much as can be said without opening its files.
    pub(crate) fn setup(&self) -> PlayerSetup {
        // `default,search=policy,policy=FILE` plays as `FILE,search=policy` does.
        let policy = self.policy.as_deref().filter(|&path| path != "default");
        let is_lone_policy =
            self.id == PlayerId::Default && self.algorithm == Some(Algorithm::Policy) && policy.is_some();
        let is_net = self.path().is_some() || is_lone_policy;

        let mut keys = Vec::new();
        if let Some(algorithm) = self.algorithm.filter(|&algorithm| algorithm != Algorithm::default()) {
            keys.push(format!("search={algorithm}"));
        }
        if let Some(policy) = self.policy.as_deref().filter(|_| !is_lone_policy) {
            keys.push(format!("policy={}", policy.display()));
        }
        if let Some(k) = self.k {
            keys.push(format!("k={k}"));
        }
        if self.without.is_some() {
            let mut written = self.keys().split(',').map(str::trim);
            keys.extend(written.find(|key| key.starts_with("without=")).map(str::to_owned));
        }
        keys.extend(self.scale.map(|scale| format!("scale={scale}")));
        keys.extend(self.output.map(|output| format!("output={output}")));
        let mut options = self.options.clone();
        options.sort();
        for (name, value) in options {
            keys.push(format!("option.{name}={value}"));
        }
        PlayerSetup {
            player: if is_net { PlayerSetup::NET.into() } else { self.without_keys() },
            keys,
            limit: self.limit.to_string(),
            files: None,
        }
    }
}

impl Player {
    pub(crate) fn setup(&self) -> Result<PlayerSetup> {
        let setup = self.spec.setup();
        // The identity is the PLAYER as written, and then the hashes of what it has opened.
        let mut hashes = self.identity.strip_prefix(&self.spec.to_string()).unwrap_or_default().to_owned();
        // The shipped net chooses no move for `default,search=policy,policy=FILE`.
        if setup.player != PlayerSetup::NET {
            hashes.extend(self.fingerprints()?.into_values());
        }
        Ok(PlayerSetup {
            limit: self.limit.to_string(),
            files: (!hashes.is_empty()).then(|| format!("{:016x}", xxh3_64(hashes.as_bytes()))),
            ..setup
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup(text: &str) -> PlayerSetup {
        text.parse::<Spec>().unwrap().load().unwrap().setup().unwrap()
    }

    #[test]
    fn a_setup_follows_how_a_player_plays_and_not_how_it_is_written() {
        let net = "checkpoints/default.safetensors";
        let policy = "checkpoints/policy.safetensors";
        for [one, other] in [
            ["material", "material,name=heuristic,search=full"],
            [net, &format!("./{net},name=mine")],
            ["material,option.Hash=1,option.Threads=2", "material,option.Threads=2,option.Hash=1"],
            [&format!("{policy},search=policy"), &format!("default,search=policy,policy={policy}")],
        ] {
            assert_eq!(setup(one), setup(other));
        }
        let unlike = [
            "material",
            "heuristic,name=material",
            "material,search=minimax",
            "material,nodes=9",
            "material,without=singular",
            "material,option.Hash=1",
            "default",
            "default,scale=2",
            "default,search=topk",
            "default,search=topk,k=2",
            net,
            "tests/data/run-v1",
        ];
        for (index, one) in unlike.iter().enumerate() {
            for other in &unlike[..index] {
                assert_ne!(setup(one), setup(other), "{one} and {other}");
            }
        }
    }
}
