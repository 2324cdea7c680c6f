# Sections 1 to 3.1: the small graphs of Figures 1 to 5.


rule examples:
    input:
        code=code("examples", drawing=True),
    output:
        figure(
            "fig01_bottleneck",
            "1 Introduction",
            "The first eigenfunction of P (ε = 0.05) changes sign in the bottleneck.",
        ),
        figure(
            "fig02_five_points",
            "2 The filter",
            "The points x₁ to x₄ vouch for each other, while x₅ is close to x₁ alone.",
        ),
        figure(
            "fig03_probabilities",
            "2 The filter",
            "A walk from x₁ on the graph of Figure 2. The minimum drops x₅.",
        ),
        figure(
            "fig04_removed_edge",
            "3 Error detection",
            "The filter with k = 2 removes the one edge that lies in no triangle.",
        ),
        figure(
            "fig05_two_steps",
            "3 Error detection",
            "Case 3 of the proof. Of the random edges on a lattice, those within two steps of z "
            "are drawn. Two that end beside z close a triangle, and survive the filter.",
        ),
        claims=f"{BUILD}/claims/examples.pkl",
    log:
        f"{BUILD}/logs/examples.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/examples.py"
