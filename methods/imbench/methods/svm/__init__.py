"""DP-SVM and the support vector machines that its paper compares against."""
