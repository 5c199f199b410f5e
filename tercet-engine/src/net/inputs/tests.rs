//! Each set against a plain version that goes square by square.

use std::collections::BTreeSet;

use shakmaty::Role::{Bishop, King, Knight, Pawn, Queen, Rook};
use shakmaty::{Board, Chess, Color, EnPassantMode, Piece, Position, Role, Square};

use super::encoder::Encoder;
use super::registry::{InputSets, SETS};
use super::set::Bits;
use crate::chess::parse_fen;
use crate::net::Placement;
use crate::net::test_positions::positions;

/// A board as one side's planes describe it.
struct Plain<'a> {
    board: &'a Board,
    us: Color,
}

fn file(square: Square) -> i32 {
    square as i32 % 8
}

impl Plain<'_> {
    fn rank(&self, square: Square) -> i32 {
        self.us.relative_rank(square.rank()) as i32
    }

    fn ahead(&self, square: Square) -> Square {
        square.offset(self.us.fold_wb(8, -8)).unwrap()
    }

    fn squares(&self, color: Color, role: Role) -> Vec<Square> {
        Square::ALL
            .into_iter()
            .filter(|&square| self.board.piece_at(square) == Some(role.of(color)))
            .collect()
    }

    fn king(&self, color: Color) -> Square {
        self.squares(color, King)[0]
    }

    /// The pieces between two squares of a line.
    fn between(&self, from: Square, to: Square) -> Vec<Square> {
        let step = (to as i32 - from as i32) / from.distance(to) as i32;
        let squares = (1..from.distance(to) as i32).map(|steps| from.offset(steps * step).unwrap());
        squares.filter(|&square| self.board.piece_at(square).is_some()).collect()
    }

    /// Whether the piece would attack `to` on an empty board.
    fn aims(piece: Piece, from: Square, to: Square) -> bool {
        let across = (file(to) - file(from)).abs();
        let up = to.rank() as i32 - from.rank() as i32;
        let diagonal = across == up.abs();
        let straight = across == 0 || up == 0;
        from != to
            && match piece.role {
                Pawn => across == 1 && up == piece.color.fold_wb(1, -1),
                Knight => across * up.abs() == 2,
                Bishop => diagonal,
                Rook => straight,
                Queen => diagonal || straight,
                King => from.distance(to) == 1,
            }
    }

    fn reaches(&self, piece: Piece, from: Square, to: Square) -> bool {
        Self::aims(piece, from, to) && (piece.role == Knight || self.between(from, to).is_empty())
    }

    fn attackers(&self, color: Color, to: Square) -> Vec<Role> {
        let attackers =
            self.board.iter().filter(|&(from, piece)| piece.color == color && self.reaches(piece, from, to));
        attackers.map(|(_, piece)| piece.role).collect()
    }

    /// Whether `color` has a pawn at one of these distances in files, and so many of our ranks ahead.
    fn has_pawn(
        &self,
        color: Color,
        from: Square,
        files: &[i32],
        ranks: std::ops::RangeInclusive<i32>,
    ) -> bool {
        self.squares(color, Pawn).into_iter().any(|pawn| {
            files.contains(&(file(pawn) - file(from)).abs())
                && ranks.contains(&(self.rank(pawn) - self.rank(from)))
        })
    }

    fn is_passed(&self, pawn: Square) -> bool {
        !self.has_pawn(!self.us, pawn, &[0, 1], 1..=7) && !self.has_pawn(self.us, pawn, &[0], 1..=7)
    }

    /// The planes in which the square of each piece is on.
    fn by_piece(&self, planes: impl Fn(Square, Piece, usize) -> Vec<usize>) -> Vec<usize> {
        let inputs = |(square, piece): (Square, Piece)| {
            planes(square, piece, piece.role as usize - 1)
                .into_iter()
                .map(move |plane| 64 * plane + square as usize)
        };
        self.board.iter().flat_map(inputs).collect()
    }

    fn hits(&self, victims: Color) -> Vec<usize> {
        self.by_piece(|square, piece, victim| {
            let attackers = self
                .attackers(self.us, square)
                .into_iter()
                .filter(|_| piece.color == victims && piece.role != King);
            attackers.map(|attacker| 5 * (attacker as usize - 1) + victim).collect()
        })
    }

    fn state(&self, square: Square, role: Role) -> Option<usize> {
        let attackers = self.attackers(!self.us, square);
        let is_loose = self.attackers(self.us, square).is_empty();
        let worth = |role: Role| [1, 3, 3, 5, 9, 99][role as usize - 1];
        if attackers.is_empty() {
            return is_loose.then_some(0);
        }
        Some(if is_loose || attackers.into_iter().any(|other| worth(other) < worth(role)) { 1 } else { 2 })
    }

    fn structure(&self, square: Square, role: Role) -> Vec<usize> {
        let us = self.us;
        let them = !self.us;
        let is_empty = |square| self.board.piece_at(square).is_none();
        let mut planes = [false; 12];
        if role == Pawn {
            let passed = self.is_passed(square);
            let stop = self.ahead(square);
            let mut path = Square::ALL
                .into_iter()
                .filter(|&to| file(to) == file(square) && self.rank(to) > self.rank(square));
            planes[..9].copy_from_slice(&[
                passed,
                passed && path.all(|to| is_empty(to) && self.attackers(them, to).is_empty()),
                passed && !is_empty(stop),
                !passed && !self.has_pawn(them, square, &[0], 1..=7),
                !self.has_pawn(us, square, &[1], -7..=7),
                self.has_pawn(us, square, &[0], 1..=7),
                self.has_pawn(us, square, &[1], 0..=0),
                self.has_pawn(them, square, &[1], 2..=2) && !self.has_pawn(us, square, &[1], -7..=0),
                is_empty(stop)
                    && self.board.by_color(them).into_iter().any(|to| Self::aims(us.pawn(), stop, to)),
            ]);
        } else if role == Rook && !self.has_pawn(us, square, &[0], -7..=7) {
            planes[if self.has_pawn(them, square, &[0], -7..=7) { 9 } else { 10 }] = true;
        } else if role == Knight || role == Bishop {
            planes[11] =
                self.has_pawn(us, square, &[1], -1..=-1) && !self.has_pawn(them, square, &[1], 1..=7);
        }
        (0..12).filter(|&plane| planes[plane]).collect()
    }

    fn near_king(&self) -> Vec<usize> {
        let king = self.king(self.us);
        let centre = self.us.fold_wb(16, 40) + if file(king) < 4 { 3 } else { 4 };
        let near = self.board.iter().filter(|&(square, _)| (1..=2).contains(&square.distance(king)));
        let plane = |piece: Piece| piece.role as usize - 1 + if piece.color == self.us { 0 } else { 5 };
        near.map(|(square, piece)| 64 * plane(piece) + centre + square as usize - king as usize).collect()
    }

    fn mobility(&self) -> Vec<usize> {
        let mut flags = Vec::new();
        for (role, first) in [(Knight, 0), (Bishop, 9), (Rook, 23), (Queen, 38)] {
            for from in self.squares(self.us, role) {
                let free = Square::ALL.into_iter().filter(|&to| {
                    self.reaches(role.of(self.us), from, to)
                        && self.board.color_at(to) != Some(self.us)
                        && !self.attackers(!self.us, to).contains(&Pawn)
                });
                let flag = (first + free.count()).min(63);
                flags.push(if flags.contains(&flag) { 64 + flag } else { flag });
            }
        }
        flags
    }

    fn king_zone(&self) -> Vec<usize> {
        let us = self.us;
        let them = !self.us;
        let king = self.king(!self.us);
        let ring: Vec<_> = Square::ALL.into_iter().filter(|square| square.distance(king) == 1).collect();
        let count = |holds: &dyn Fn(Square, Vec<Role>) -> bool| {
            ring.iter().filter(|&&to| holds(to, self.attackers(us, to))).count()
        };
        let mut counts = Vec::new();
        for (index, role) in [Pawn, Knight, Bishop, Rook, Queen].into_iter().enumerate() {
            counts.push((4 * index, count(&|_, ours| ours.contains(&role)).min(4)));
            let is_safe_check = |to: Square| {
                self.reaches(role.of(us), to, king)
                    && self.board.color_at(to) != Some(us)
                    && self.attackers(us, to).contains(&role)
                    && self.attackers(them, to).is_empty()
            };
            counts
                .push((19 + index, usize::from(role != Pawn && Square::ALL.into_iter().any(is_safe_check))));
        }
        let officers = self.board.iter().filter(|&(from, piece)| {
            piece.color == us
                && ![Pawn, King].contains(&piece.role)
                && ring.iter().any(|&to| self.reaches(piece, from, to))
        });
        counts.extend([
            (24, count(&|to, ours| !ours.is_empty() && self.attackers(them, to) == [King]).min(6)),
            (30, count(&|_, ours| ours.len() > 1).min(6)),
            (36, officers.count().min(6)),
            (42, 1 + count(&|to, ours| ours.is_empty() && self.board.color_at(to) != Some(them))),
        ]);
        counts.into_iter().filter(|&(_, count)| count > 0).map(|(first, count)| first + count - 1).collect()
    }

    fn counts(&self) -> Vec<usize> {
        let count = |role| self.squares(self.us, role).len();
        let mut flags = vec![count(Pawn)];
        flags.extend(
            [(Knight, 9), (Bishop, 13), (Rook, 17), (Queen, 21)]
                .map(|(role, first)| first + count(role).min(3)),
        );
        let colours = |color, role| self.squares(color, role).into_iter().map(Square::is_dark);
        if let [colour] = Vec::from_iter(colours(self.us, Bishop).collect::<BTreeSet<_>>())[..] {
            let on_it = |color, role| colours(color, role).filter(|&other| other == colour).count();
            flags.extend([25 + on_it(self.us, Pawn), 34 + on_it(!self.us, Pawn)]);
            flags.extend(
                (colours(!self.us, Bishop).count() > 0 && on_it(!self.us, Bishop) == 0).then_some(43),
            );
        }
        flags
    }

    fn pins(&self, square: Square, color: Color) -> Vec<usize> {
        let shields = |target: Role, sliders: &[Role]| {
            self.squares(self.us, target).into_iter().any(|to| {
                self.board.iter().any(|(from, slider)| {
                    slider.color != self.us
                        && sliders.contains(&slider.role)
                        && Self::aims(slider, from, to)
                        && self.between(from, to) == [square]
                })
            })
        };
        let of_king = shields(King, &[Bishop, Rook, Queen]).then_some(usize::from(color != self.us));
        of_king
            .into_iter()
            .chain((color == self.us && shields(Queen, &[Bishop, Rook])).then_some(2))
            .collect()
    }

    fn passers(&self) -> Vec<usize> {
        let passed = self.squares(self.us, Pawn).into_iter().filter(|&pawn| self.is_passed(pawn));
        let flag =
            |pawn, color| 8 * self.rank(pawn) as usize + self.king(color).distance(self.ahead(pawn)) as usize;
        passed.flat_map(|pawn| [flag(pawn, self.us), 64 + flag(pawn, !self.us)]).collect()
    }

    /// 64 times the plane, plus the bit.
    fn set(&self, name: &str) -> Vec<usize> {
        let own = |planes: &dyn Fn(Square, Role, usize) -> Vec<usize>| {
            self.by_piece(
                |square, piece, role| {
                    if piece.color == self.us { planes(square, piece.role, role) } else { vec![] }
                },
            )
        };
        match name {
            "pieces" => own(&|_, _, role| vec![role]),
            "attacks" => self.hits(!self.us),
            "defences" => self.hits(self.us),
            "states" => own(&|square, role, index| {
                Vec::from_iter(
                    self.state(square, role).filter(|_| role != King).map(|state| 3 * index + state),
                )
            }),
            "pawns" => own(&|square, role, _| self.structure(square, role)),
            "near_king" => self.near_king(),
            "mobility" => self.mobility(),
            "king_zone" => self.king_zone(),
            "counts" => self.counts(),
            "pins" => self.by_piece(|square, piece, _| self.pins(square, piece.color)),
            "passers" => self.passers(),
            _ => panic!("`{name}` needs a plain version here"),
        }
    }
}

fn active(sets: InputSets, position: &Chess) -> [BTreeSet<usize>; 2] {
    Encoder::new(sets, true, &[]).active(&Placement::of(position)).map(BTreeSet::from_iter)
}

#[test]
fn each_set_is_its_plain_version_in_both_views_and_within_its_bound() {
    let positions = positions();
    for (index, set) in SETS.iter().enumerate() {
        let mut planes_seen = BTreeSet::new();
        for position in &positions {
            let board = position.board();
            let seen_by = |viewer: Color| {
                let is_mirrored = file(board.king_of(viewer).unwrap()) < 4;
                let turn = if set.bits == Bits::Flags {
                    0
                } else {
                    viewer.fold_wb(0, 56) ^ (7 * usize::from(is_mirrored))
                };
                let [ours, theirs] =
                    [viewer, !viewer].map(|us| BTreeSet::from_iter(Plain { board, us }.set(set.name)));
                assert!(ours.len() <= set.most_active, "{}", set.name);
                ours.into_iter()
                    .chain(theirs.into_iter().map(|input| input + 64 * set.planes))
                    .map(|input| input ^ turn)
                    .collect()
            };
            let plain: [BTreeSet<usize>; 2] = [position.turn(), !position.turn()].map(seen_by);
            assert_eq!(active(InputSets::only(index), position), plain, "{} in {board}", set.name);
            planes_seen.extend(plain[0].iter().map(|input| input / 64));
        }
        assert!(
            planes_seen.len() >= 2 * set.planes - 2,
            "the positions leave planes of {} untried",
            set.name
        );
    }
}

#[test]
fn a_board_has_the_inputs_of_its_mirror_image() {
    for position in positions() {
        let mut setup = position.to_setup(EnPassantMode::Legal);
        (setup.castling_rights, setup.ep_square) = (shakmaty::Bitboard::EMPTY, None);
        setup.board.flip_horizontal();
        let image: Chess = setup.position(shakmaty::CastlingMode::Standard).unwrap();
        assert_eq!(active(InputSets::ALL, &position), active(InputSets::ALL, &image));
    }
}

#[test]
fn sets_are_named_in_any_order_and_an_unknown_one_is_refused() {
    let parse =
        |names: &[&str]| InputSets::try_from(Vec::from_iter(names.iter().map(|&name| name.to_owned())));
    assert_eq!(Vec::from(parse(&["pawns", "pieces"]).unwrap()), ["pieces", "pawns"]);
    assert!(parse(&["pawn"]).unwrap_err().contains("`pawn` is not one of the input sets: pieces, attacks"));
    assert!(parse(&[]).unwrap_err().contains("at least one"));
}

#[test]
fn the_manual_shows_each_set_of_squares_on_a_board() {
    let position = parse_fen("2r2rk1/1b2qppp/p2P1n2/1p4B1/4p3/1BN4P/PP1Q1PP1/3R2K1 w - - 0 1").unwrap();
    let mut lines = vec![String::new(); 9];
    for (index, set) in SETS.iter().enumerate().filter(|(_, set)| set.bits == Bits::Squares) {
        let [inputs, _] = active(InputSets::only(index), &position);
        let mark = |square: usize| match position.board().piece_at(Square::new(square as u32)) {
            _ if inputs.iter().all(|input| input % 64 != square) => '.',
            Some(piece) if set.name != "near_king" => piece.char(),
            _ => 'x',
        };
        lines[0] += &format!("{:12}", set.name);
        for (line, rank) in lines[1..].iter_mut().zip((0..8).rev()) {
            *line += &format!("{:12}", (8 * rank..8 * rank + 8).map(mark).collect::<String>());
        }
    }
    let boards = lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n");
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference/inputs.md");
    assert!(std::fs::read_to_string(manual).unwrap().contains(&boards), "\n{boards}\n");
}
