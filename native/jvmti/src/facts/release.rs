//! A JDK feature release.

use std::fmt;

/// A JDK feature release, such as 21.
///
/// It has no comparisons, and its number is hidden, so that every difference between releases gets
/// a name in [`super::Facts`].
#[derive(Clone, Copy)]
pub struct Release(pub(super) u32);

impl Release {
    /// The release with that feature number.
    pub fn new(feature: u32) -> Release {
        Release(feature)
    }

    /// The release of a `java.version`. A version that cannot be read gives release 0, which is
    /// neither tested nor known.
    pub fn of_version(version: &str) -> Release {
        let digits = version.trim_start_matches("1.").split(|it: char| !it.is_ascii_digit()).next();
        Release(digits.and_then(|digits| digits.parse().ok()).unwrap_or(0))
    }

    /// How its `java.version` begins, which Red Hat also uses in the names of its packages.
    pub fn version_prefix(self) -> String {
        if self.0 == 8 { "1.8.0".into() } else { self.to_string() }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A set of releases. It displays as `[17, 21, 25]`.
#[derive(Clone, Copy)]
pub struct Releases(pub(super) &'static [u32]);

impl Releases {
    /// Whether `release` is one of them.
    pub fn contains(self, release: Release) -> bool {
        self.0.contains(&release.0)
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_version_gives_its_feature_release() {
        let versions = ["1.8.0_472", "11.0.2", "21", "26-ea", "nonsense"];
        assert_eq!(versions.map(|version| Release::of_version(version).0), [8, 11, 21, 26, 0]);
    }
}
