//! From a JVMTI class signature to the name that `Class.getName()` gives.

use std::borrow::Cow;

/// Decodes modified UTF-8. An unpaired surrogate has no UTF-8 form and becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes))
}

/// A signature has '/' between packages and '.' before a hidden class's suffix; a name has them
/// the other way round.
pub(crate) fn class_name(signature: &str) -> String {
    let name = signature.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
    let swap = |byte| match byte {
        b'/' => b'.',
        b'.' => b'/',
        other => other,
    };
    String::from_utf8(name.unwrap_or(signature).bytes().map(swap).collect())
        .expect("only ASCII changed")
}

/// Up to JDK 14 the signature of a VM-anonymous class, such as a lambda, ends in a hash that need
/// not be part of its name.
pub(crate) fn may_be_anonymous(signature: &str) -> bool {
    let last = signature.strip_suffix(';').and_then(|rest| rest.rsplit_once('/'));
    last.is_some_and(|(_, last)| last.bytes().all(|byte| byte.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn names_are_those_of_get_name() {
        assert_eq!(class_name("Ljava/util/Map$Entry;"), "java.util.Map$Entry");
        assert_eq!(class_name("[[Ljava/lang/String;"), "[[Ljava.lang.String;");
        assert_eq!(class_name("[B"), "[B");
        assert_eq!(class_name("La/B$$Lambda.0x01;"), "a.B$$Lambda/0x01");
    }

    #[test]
    fn only_a_number_at_the_end_suggests_an_anonymous_class() {
        assert!(may_be_anonymous("La/B$$Lambda$1/1234;"));
        assert!(!may_be_anonymous("La/B$1;"));
        assert!(!may_be_anonymous("[I"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_bytes_give_a_name(bytes in any::<Vec<u8>>(), ends in "[L\\[]{0,2}[/.;0-9]{0,4}") {
            for signature in [decode(&bytes).into_owned(), format!("{ends}{};", decode(&bytes)), ends] {
                let name = class_name(&signature);
                prop_assert!([signature.len(), signature.len().wrapping_sub(2)].contains(&name.len()));
                prop_assert!(!may_be_anonymous(&signature) || signature.contains('/'));
            }
        }

        #[test]
        fn any_name_survives_modified_utf8(name in "[^./;\\[]+") {
            let signature = format!("Lp/{name};");
            let bytes = cesu8::to_java_cesu8(&signature);
            prop_assert_eq!(class_name(&decode(&bytes)), format!("p.{name}"));
        }
    }
}
