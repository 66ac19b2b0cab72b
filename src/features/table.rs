//! Products that are listed one by one.

use super::model::{Choice, Configuration, FeatureModel};
use crate::error::{Error, Place, Result, excerpt};
use crate::expr::{Expr, Formula};
use crate::names::{Names, id};

id! {
    /// A product of a [`ProductTable`].
    ProductId
}

/// Named products, and the features that each has.
#[derive(Clone, Debug, Default)]
pub struct ProductTable {
    products: Names,
    features: Names,
    /// For each feature, the products that have it.
    holders: Vec<ProductSet>,
    /// Where the header and each row are, if the table was read from a file.
    pub(crate) header: Place,
    pub(crate) lines: Vec<u64>,
}

impl ProductTable {
    /// A table with these features and no products yet.
    pub fn new<'a>(features: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut table = Self::default();
        for feature in features {
            table.features.add_new(feature).ok_or_else(|| {
                Error::new(format!("the feature `{}` has two columns", excerpt(feature)))
                    .with_remedy("remove one")
            })?;
            table.holders.push(ProductSet::default());
        }
        Ok(table)
    }

    /// Adds a product, with whether it has each feature in the table's order.
    pub fn push(
        &mut self,
        name: &str,
        selected: impl IntoIterator<Item = bool>,
    ) -> Result<ProductId> {
        let product = self.products.add_new(name).map(ProductId).ok_or_else(|| {
            Error::new(format!("the product `{}` is listed twice", excerpt(name)))
                .with_remedy("give each product one row and a name of its own")
        })?;
        for (holders, _) in self.holders.iter_mut().zip(selected).filter(|&(_, selected)| selected)
        {
            holders.insert(product);
        }
        Ok(product)
    }

    /// The table of some products of `model`, named `p1`, `p2` and so on.
    pub fn of(model: &FeatureModel, products: &[Configuration]) -> Self {
        let mut table = Self::new(model.features().map(|feature| model.name(feature)))
            .expect("a model's names differ");
        for (number, product) in (1..).zip(products) {
            let selected = model.features().map(|feature| product.has(feature));
            table.push(&format!("p{number}"), selected).expect("the numbers differ");
        }
        table
    }

    /// Each product as choices among the features of `model`, which has all of the table's.
    pub fn choices(&self, model: &FeatureModel) -> Result<Vec<Vec<Choice>>> {
        // A table's cells lose the blanks around them, which a model's names may have.
        let padded =
            |name: &str| model.features().find(|&feature| model.name(feature).trim() == name);
        let features = self
            .features()
            .map(|name| {
                model
                    .find(name)
                    .or_else(|error| padded(name).ok_or(error))
                    .map_err(|error| error.at(&self.header))
            })
            .collect::<Result<Vec<_>>>()?;
        let row = |product| {
            features
                .iter()
                .enumerate()
                .map(|(column, &feature)| Choice { feature, selected: self.has(product, column) })
                .collect()
        };
        Ok(self.products().map(row).collect())
    }

    pub(crate) fn place(&self, product: ProductId) -> Place {
        Place { line: self.lines.get(product.index()).copied(), ..self.header.clone() }
    }

    /// The number of products.
    pub fn len(&self) -> usize {
        self.products.len()
    }

    /// Whether there is no product.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every product, in order.
    pub fn products(&self) -> impl ExactSizeIterator<Item = ProductId> + use<> {
        (0..self.len() as u32).map(ProductId)
    }

    /// A product's name.
    pub fn name(&self, product: ProductId) -> &str {
        self.products.name(product.0)
    }

    /// The product of this name.
    pub fn find(&self, name: &str) -> Result<ProductId> {
        self.products.find(name).map(ProductId).ok_or_else(|| {
            Error::new(format!("unknown product `{}`", excerpt(name))).suggesting(
                name,
                self.products.iter(),
                "add it to the product table",
            )
        })
    }

    pub(crate) fn has_product(&self, name: &str) -> bool {
        self.products.find(name).is_some()
    }

    /// The features' names, in order.
    pub fn features(&self) -> impl ExactSizeIterator<Item = &str> {
        self.features.iter()
    }

    /// Whether `product` has the feature at this position.
    pub fn has(&self, product: ProductId, feature: usize) -> bool {
        self.holders[feature].contains(product)
    }

    /// The products on which `condition` holds.
    pub(crate) fn satisfying(&self, condition: &Expr) -> Result<ProductSet> {
        let formula = Formula::new(condition, |name| {
            self.features.find(name).ok_or_else(|| {
                Error::new(format!("unknown feature `{}`", excerpt(name))).suggesting(
                    name,
                    self.features.iter(),
                    "add a column for it to the product table",
                )
            })
        })?;
        let mut set = ProductSet::all(self.len());
        let mut stack = Vec::new();
        for (index, word) in set.words.iter_mut().enumerate() {
            *word &=
                formula.evaluate(&mut stack, |feature| self.holders[feature as usize].word(index));
        }
        Ok(set)
    }
}

/// A set of listed products, whose words let 64 be handled at once.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProductSet {
    words: Vec<u64>,
}

impl ProductSet {
    pub fn all(count: usize) -> Self {
        let mut words = vec![!0; count / 64];
        words.push((1 << (count % 64)) - 1);
        Self { words }
    }

    pub fn insert(&mut self, product: ProductId) {
        let index = product.index() / 64;
        self.words.resize(self.words.len().max(index + 1), 0);
        self.words[index] |= 1 << (product.0 % 64);
    }

    pub fn contains(&self, product: ProductId) -> bool {
        self.word(product.index() / 64) >> (product.0 % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The products from `64 * index` on, a bit each.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = ProductId> {
        let words = self.words.iter().enumerate();
        words
            .flat_map(|(index, &word)| crate::bits::ones(index, word))
            .map(|product| ProductId(product as u32))
    }
}
