//! Buckets: several copies of a layer's weights, of which each position uses one.
//!
//! The square of a side's king chooses its copy of the first layer, and the number of pieces on the board
//! chooses the output. Both are numbered as the trainer bullet numbers them.

use anyhow::{Result, ensure};
use shakmaty::Square;

/// No board has more pieces, so more output buckets than this could not be told apart.
pub(super) const MOST_PIECES: usize = 32;
const SQUARES: usize = 64;

/// How many copies of the first layer a table of king buckets asks for. An empty table asks for one.
pub(super) fn king_bucket_count(table: &[u8]) -> usize {
    table.iter().max().map_or(1, |&highest| usize::from(highest) + 1)
}

/// The bucket of a king that stands on `square` as its own side sees the ranks. With mirroring the table has
/// four files a rank, from the edge to the centre.
pub(super) fn king_bucket(table: &[u8], mirror: bool, square: Square) -> usize {
    let file = square.file() as usize;
    let place = if mirror { 4 * square.rank() as usize + file.min(7 - file) } else { square as usize };
    if table.is_empty() { 0 } else { usize::from(table[place]) }
}

pub(super) fn check_king_table(table: &[u8], mirror: bool) -> Result<()> {
    let length = if mirror { SQUARES / 2 } else { SQUARES };
    ensure!(
        table.len() == length,
        "a table of king buckets has 32 numbers with mirroring and 64 without, so {length} here and not {}",
        table.len()
    );
    let count = king_bucket_count(table);
    ensure!(count <= length, "king buckets are numbered from 0 to {}, not {}", length - 1, count - 1);
    Ok(())
}

/// Which of `buckets` outputs serves a board with this many `pieces`, kings included.
#[inline(always)]
pub(super) fn output_bucket(buckets: usize, pieces: usize) -> usize {
    // Most nets have one output, and are spared two divisions at every node.
    if buckets == 1 {
        return 0;
    }
    let counts_per_bucket = MOST_PIECES.div_ceil(buckets);
    (pieces.clamp(2, MOST_PIECES) - 2) / counts_per_bucket
}
