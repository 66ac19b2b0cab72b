//! What still holds of an earlier recording: the runs that `select` shows a change not to affect,
//! with their lines moved to where they are now.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use crate::Limits;
use crate::error::{Error, Result};
use crate::formats::{Criterion, Header, Places, Reached, Recording, Site, read_project_rules};
use crate::select::{ChangedFile, Request, select};
use crate::suite::{Outcome, Products, Suite};

/// The part of `earlier` that holds for a recording with this `header`. The error says why none does.
pub fn carry_over(
    mut earlier: Recording,
    header: &Header,
    folder: &Path,
    is_own: impl Fn(&Path) -> bool,
) -> Result<Recording> {
    let is_finished = earlier.files.is_some();
    if earlier.header.settings != header.settings {
        return Err(Error::new("the options have changed"));
    } else if header.baseline.commit.is_none()
        && (is_finished || earlier.header.baseline != header.baseline)
    {
        return Err(Error::new("without git, what has changed is not known"));
    }
    if earlier.header.baseline != header.baseline || is_finished {
        follow_change(&mut earlier, folder, is_own)?;
    }
    let configuration = |header: &Header, product: &String| {
        header.products.get(product).cloned().map(|own| (header.features.clone(), own))
    };
    let is_same = |product: &String| {
        configuration(header, product) == configuration(&earlier.header, product)
    };
    // A failure may have had a cause outside the project, so a new recording tries again.
    earlier.runs.retain(|run| {
        run.product.as_ref().is_none_or(is_same) && !(is_finished && run.outcome == Outcome::Failed)
    });
    Ok(Recording { header: header.clone(), files: None, ..earlier })
}

fn follow_change(
    earlier: &mut Recording,
    folder: &Path,
    is_own: impl Fn(&Path) -> bool,
) -> Result<()> {
    let mut change = earlier.header.baseline.change(folder)?;
    let root = change.root.canonicalize()?;
    change.changed.retain(|file| !is_own(&root.join(&file.path)));
    let moves: HashMap<&str, Moves> =
        change.changed.iter().map(|file| (file.path.as_str(), moves_in(file))).collect();
    let is_unseen_change = |(path, digest): &(&String, &String)| {
        !moves.contains_key(path.as_str())
            && crate::formats::md5_of(&root.join(path)).as_ref() != Some(digest)
    };
    if let Some((path, _)) = earlier.files.iter().flatten().find(is_unseen_change) {
        return Err(Error::new(format!("{path} has changed, which git does not show")));
    } else if moves.is_empty() {
        return Ok(());
    }
    let coverage = earlier.coverage(&[Criterion::Line])?;
    let products = Products { table: coverage.provenance.products.clone(), ..Products::default() };
    let request = Request { rules: read_project_rules(&[folder, &root])?, ..Request::default() };
    let selection = select(
        &Suite::new(coverage, products, &Limits::default())?,
        &change,
        &request,
        &Limits::default(),
    )?;
    if let Some(first) = selection.tests.first().filter(|_| selection.unaffected.is_empty()) {
        return Err(Error::new(&first.reason));
    }
    let unaffected: HashSet<String> = selection.unaffected.into_iter().collect();
    // One test of each changed file runs again, to show what the file now runs before any test.
    let mut unseen: HashSet<&str> =
        moves.keys().copied().filter(|&path| earlier.outside.contains_key(path)).collect();
    let touches = |reached: &Reached, path: &str| reached.contains_key(path);
    earlier
        .runs
        .iter()
        .filter(|run| !unaffected.contains(&run.test))
        .for_each(|run| unseen.retain(|path| !touches(&run.reached, path)));
    earlier.runs.retain_mut(|run| {
        let before = unseen.len();
        unseen.retain(|path| !touches(&run.reached, path));
        unaffected.contains(&run.test)
            && before == unseen.len()
            && move_all(&mut run.reached, &moves)
            && move_all(&mut run.test_code, &moves)
    });
    move_all(&mut earlier.outside, &moves);
    Ok(())
}

/// For each line of a file's old version that is still there, its new number.
type Moves = BTreeMap<u32, u32>;

fn moves_in(file: &ChangedFile) -> Moves {
    let (old, new) =
        (file.old.as_deref().unwrap_or_default(), file.new.as_deref().unwrap_or_default());
    let patch =
        diffy::DiffOptions::new().set_context_len(old.len() + new.len()).create_patch(old, new);
    let (mut moves, mut from, mut to) = (Moves::new(), 0, 0);
    for line in patch.hunks().iter().flat_map(diffy::Hunk::lines) {
        from += u32::from(!matches!(line, diffy::Line::Insert(_)));
        to += u32::from(!matches!(line, diffy::Line::Delete(_)));
        moves.extend(matches!(line, diffy::Line::Context(_)).then_some((from, to)));
    }
    moves
}

/// Moves the places that are still there. False if any is not.
fn move_all(reached: &mut Reached, moves: &HashMap<&str, Moves>) -> bool {
    let mut is_whole = true;
    for (places, moves) in
        reached.iter_mut().filter_map(|(path, places)| Some((places, moves.get(path.as_str())?)))
    {
        let moved = |line: u32| moves.get(&line).copied();
        let lines = places.lines.iter().filter_map(moved).collect();
        let sites =
            places.sites.iter().filter_map(|site| Site::parse(site)?.moved(moved)).collect();
        let old = std::mem::replace(places, Places { lines, sites });
        is_whole &= (old.lines.iter().count(), old.sites.len())
            == (places.lines.iter().count(), places.sites.len());
    }
    is_whole
}
