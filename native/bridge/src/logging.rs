//! Warnings go to stderr or to a file, never to stdout.

use crate::boundary::{Error, Result};
use crate::calls::FailureKind;
use log::LevelFilter;
use log4rs::append::Append;
use log4rs::append::console::{ConsoleAppender, Target};
use log4rs::append::file::FileAppender;
use log4rs::config::{Appender, Config, Logger, Root};
use log4rs::encode::pattern::PatternEncoder;

const PATTERN: &str = "{d(%Y-%m-%dT%H:%M:%S%.3fZ)(utc)} heapstats {l}: {m}{n}";

/// An empty `file` means stderr.
pub(crate) fn start(level: LevelFilter, file: &str) -> Result<()> {
    let encoder = Box::new(PatternEncoder::new(PATTERN));
    let appender: Box<dyn Append> = if file.is_empty() {
        Box::new(ConsoleAppender::builder().encoder(encoder).target(Target::Stderr).build())
    } else {
        Box::new(FileAppender::builder().encoder(encoder).build(file).map_err(|error| {
            Error::Stated(
                FailureKind::BAD_SETTING,
                format!("Cannot open heapstats.log.file {file:?}: {error}."),
            )
        })?)
    };
    let config = Config::builder()
        .appender(Appender::builder().build("out", appender))
        // That crate would log every call.
        .logger(Logger::builder().build("jni", LevelFilter::Off))
        .build(Root::builder().appender("out").build(level))
        .expect("the names match");
    // It fails only if an earlier start got this far, and that logger serves.
    let _ = log4rs::init_config(config);
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    Ok(())
}
